"""scikit-learn's Gaussian naive Bayes, without the dense matrix that it asks for."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils._param_validation import Interval

from tarazu.arrays import Floats
from tarazu.classifiers.count_classifier import CountClassifier
from tarazu.classifiers.heads import Linear, Quadratic


class SparseGaussianNB(CountClassifier):
    """Gives the joint log-probabilities of `sklearn.naive_bayes.GaussianNB`."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "var_smoothing": [Interval(Real, 0, None, closed="neither")]
    }

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def _fit_head(self, rows: csr_array, membership: Floats) -> Quadratic:
        sizes, priors = membership.sum(axis=0), membership.mean(axis=0)
        means, mean_squares = rows.T @ membership / sizes, rows.power(2).T @ membership / sizes
        widest = (mean_squares @ priors - (means @ priors) ** 2).max() or 1.0
        variances = np.maximum(mean_squares - means**2, 0) + self.var_smoothing * widest
        constant = (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=0)
        return Quadratic(-0.5 / variances, Linear(means / variances, np.log(priors) - constant / 2))
