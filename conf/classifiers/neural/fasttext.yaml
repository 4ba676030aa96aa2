# @package classifiers.fasttext
# Logistic regression on the weighted mean of an article's word vectors.
defaults:
  - /features/fasttext
  - _self_

_target_: tarazu.neural.pooled_classifier.PooledVectors
_input_: fasttext
alpha: 0.3 # the L2 penalty
