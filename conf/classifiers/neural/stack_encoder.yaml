# @package classifiers.stack_encoder
# The default model, with sentence embeddings for the articles that it is unsure of.
defaults:
  - /features/encoder
  - _self_

_target_: tarazu.stack.classifier.Stack
_input_: encoder
descriptions: null # {name: a few words on that class, ...}; the names themselves are always read
encode_below: 0.99 # an article is encoded if the fast views are less sure than this; 1 encodes all
max_unsure: 3000 # the most training rows that are encoded for that reason
