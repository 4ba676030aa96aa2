# @package classifiers.own_nb
_target_: tarazu.classifiers.naive_bayes.NaiveBayes
_input_: words
smoothing: 0.1
