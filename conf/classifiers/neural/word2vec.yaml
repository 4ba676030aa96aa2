# @package classifiers.word2vec
# Logistic regression on the weighted mean of an article's word vectors.
defaults:
  - /features/word2vec
  - _self_

_target_: tarazu.neural.pooled_classifier.PooledVectors
_input_: word2vec
alpha: 0.3 # the L2 penalty
