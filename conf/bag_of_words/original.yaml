# The original study counts the unknown token, and n-grams that hold it.
defaults: [default, _self_]

count_unknown: true
