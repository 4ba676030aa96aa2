# @package classifiers.multinomial_nb
_target_: sklearn.naive_bayes.MultinomialNB
alpha: 1.0
