# @package classifiers.transformer
# A pretrained transformer, fine-tuned. conf/features/transformer.yaml says which.
defaults:
  - /features/transformer
  - _self_

_target_: tarazu.neural.transformer.Transformer
_input_: transformer
layers: 2 # fine-tuned, from the top; or `all`, which wants a GPU and a learning_rate near 0.00003
epochs: 3
learning_rate: 0.0001
output_learning_rate: 0.002
weight_decay: 0.01
batch_size: 16
token_dropout: 0.3 # the share of tokens that the fine-tuned layers skip in training, unless `all`
bfloat16: true # used only on a processor that has instructions for it
