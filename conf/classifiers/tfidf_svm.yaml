# @package classifiers.tfidf_svm
# The stock recipe, and the peer that `stack` has to beat.
_target_: sklearn.svm.LinearSVC
_input_: plain_words
_tfidf_: true
C: 1.0
