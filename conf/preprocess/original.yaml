# The usual hazm chain: stem, lemmatize, then drop stop words.
defaults: [default, _self_]

stem: true
order: original
