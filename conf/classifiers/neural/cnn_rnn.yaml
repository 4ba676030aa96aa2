# @package classifiers.cnn_rnn
# Convolutions over word vectors, feeding a bidirectional recurrent layer.
defaults:
  - /features/word2vec
  - _self_

_target_: tarazu.neural.networks.CNNRNN
_input_: word2vec
max_width: 3 # there are filters of every width up to this
filters: 64 # per width
stride: 4 # words per recurrent step
cell: lstm # lstm | gru
hidden: 64 # each way
max_tokens: 128 # read from the start of an article, once stop words are dropped
tuned_words: 10000 # the most frequent words, whose vectors go on learning
dropout: 0.5
learning_rate: 0.002
weight_decay: 0.01
batch_size: 32
max_epochs: 40
patience: 3 # epochs without progress on the held-out rows before training stops
held_out_share: 0.1 # of the training rows
