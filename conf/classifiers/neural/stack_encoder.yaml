# @package classifiers.stack_encoder
# The default model, with sentence embeddings as one more view.
defaults:
  - /features/encoder
  - _self_

_target_: tarazu.stack.classifier.Stack
_input_: encoder
