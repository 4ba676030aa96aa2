# @package features.word2vec
_target_: tarazu.neural.vector_training.Word2Vec
# This source trains on the training rows. The path of a .vec or .bin file reads that instead.
source: data/interim/features/tokens.safetensors
dimensions: 100
window: 20 # words on each side; a wide window groups words by topic
skip_gram: false # false is CBOW, which is several times faster
min_count: 1
min_epochs: 5 # within these two bounds, training makes as many passes as fit in the budget
max_epochs: 100
token_budget: 3000000
max_words: 100000 # the most that a model keeps
