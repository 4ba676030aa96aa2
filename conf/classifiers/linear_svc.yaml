# @package classifiers.linear_svc
_target_: sklearn.svm.SVC
_max_rows_: 20000
kernel: linear
C: 1.0
