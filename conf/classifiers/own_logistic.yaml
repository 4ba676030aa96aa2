# @package classifiers.own_logistic
_target_: tarazu.classifiers.logistic.OneVsRestLogistic
_max_rows_: 20000
l2: 0.1 # λ
max_iter: 100
