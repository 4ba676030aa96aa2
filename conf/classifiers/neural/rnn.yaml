# @package classifiers.rnn
# A bidirectional recurrent layer over word vectors.
defaults:
  - /features/word2vec
  - _self_

_target_: tarazu.neural.networks.RNN
_input_: word2vec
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
