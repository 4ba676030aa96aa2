# @package _global_
# Word vectors, networks and a pretrained encoder, beside the default model. Needs `make extras`.
defaults:
  - /classifiers/stack
  - /classifiers/neural:
      - word2vec
      - fasttext
      - mlp
      - cnn
      - rnn
      - cnn_rnn
      - stack_encoder
