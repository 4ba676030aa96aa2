# @package classifiers.logistic_newton
_target_: sklearn.linear_model.LogisticRegression
_max_rows_: 20000
solver: newton-cg
alpha: 1.0 # the weight of the L2 penalty
