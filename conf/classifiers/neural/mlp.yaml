# @package classifiers.mlp
# One hidden layer on the TF-IDF of the bag of words.
_target_: tarazu.neural.networks.MLP
_tfidf_: true
hidden: 128
dropout: 0.5
learning_rate: 0.002
weight_decay: 0.01
batch_size: 32
max_epochs: 40
patience: 3 # epochs without progress on the held-out rows before training stops
held_out_share: 0.1 # of the training rows
