# @package classifiers.complement_nb
_target_: sklearn.naive_bayes.ComplementNB
alpha: 1.0
