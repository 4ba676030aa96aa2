# @package features.fasttext
_target_: tarazu.neural.vector_training.FastText
# This source trains on the training rows. The path of a .vec or .bin file reads that instead.
source: data/interim/features/tokens.safetensors
dimensions: 100
window: 10
skip_gram: false
min_count: 1
min_epochs: 5 # within these two bounds, training makes as many passes as fit in the budget
max_epochs: 100
token_budget: 3000000
max_words: 100000 # the most words, and the most subwords, that a model keeps
min_n: 4 # the lengths of the character n-grams
max_n: 5
buckets: 100000
