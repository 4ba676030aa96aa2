# @package classifiers.gaussian_nb
_target_: tarazu.classifiers.gaussian_nb.SparseGaussianNB
var_smoothing: 1.0e-9
