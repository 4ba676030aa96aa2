# @package classifiers.logistic_saga
_target_: sklearn.linear_model.LogisticRegression
# saga's step shrinks with the longest row, so on raw counts it needs thousands of passes.
_tfidf_: true
_max_rows_: 20000
solver: saga
alpha: 0.1 # the weight of the L2 penalty
tol: 1.0e-3
max_iter: 300
