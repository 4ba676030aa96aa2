# @package classifiers.bernoulli_nb
_target_: sklearn.naive_bayes.BernoulliNB
alpha: 1.0
