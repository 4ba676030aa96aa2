# The news study keeps the corpus's own split: a column, or train, dev and test files or folders.
defaults: [default, _self_]

method: given
