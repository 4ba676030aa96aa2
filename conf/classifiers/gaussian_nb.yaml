# @package classifiers.gaussian_nb
_target_: tarazu.models.gaussian_nb.SparseGaussianNB
var_smoothing: 1.0e-9
