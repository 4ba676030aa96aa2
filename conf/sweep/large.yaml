# @package _global_
# The classifiers whose cost grows in step with the corpus.
defaults:
  - /classifiers:
      - own_nb
      - gaussian_nb
      - multinomial_nb
      - bernoulli_nb
      - complement_nb
      - tfidf_svm
      - stack
