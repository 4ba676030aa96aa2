# @package classifiers.stack
# The model behind tarazu.NewsClassifier: see docs/default-model.md.
_target_: tarazu.stack.classifier.Stack
_input_: tokens
regularization: 1.0
