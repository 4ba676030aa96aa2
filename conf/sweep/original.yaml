# @package _global_
# The nine bag-of-words classifiers of the original study.
defaults:
  - /classifiers:
      - own_nb
      - gaussian_nb
      - multinomial_nb
      - bernoulli_nb
      - complement_nb
      - logistic_newton
      - logistic_saga
      - own_logistic
      - linear_svc
