"""scikit-learn's Gaussian naive Bayes, without the dense matrix that it asks for."""

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats
from tarazu.classifiers.count_classifier import CountClassifier
from tarazu.classifiers.heads import Linear, Quadratic
from tarazu.validation import check_number


class SparseGaussianNB(CountClassifier):
    """Gives the joint log-probabilities of `sklearn.naive_bayes.GaussianNB`."""

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def check_settings(self) -> None:
        check_number("var_smoothing", self.var_smoothing)

    def _fit_head(self, rows: csr_array, one_hot: Floats) -> Quadratic:
        sizes, priors = one_hot.sum(axis=0), one_hot.mean(axis=0)
        means, mean_squares = rows.T @ one_hot / sizes, rows.power(2).T @ one_hot / sizes
        max_variance = (mean_squares @ priors - (means @ priors) ** 2).max() or 1.0
        variances = np.maximum(mean_squares - means**2, 0) + self.var_smoothing * max_variance
        constant = (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=0)
        return Quadratic(-0.5 / variances, Linear(means / variances, np.log(priors) - constant / 2))
