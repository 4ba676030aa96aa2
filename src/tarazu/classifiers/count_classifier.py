"""What our scikit-learn classifiers over a matrix have in common."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tarazu.arrays import Floats
from tarazu.calibration.softmax import softmax
from tarazu.classifiers.heads import Head


class CountClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of sparse or dense rows, which keeps what it learns in a storable `head_`."""

    @abstractmethod
    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""

    @abstractmethod
    def _fit_head(self, rows: csr_array, one_hot: Floats) -> Head:
        """Learn from `rows` (n, n_features) and their one-hot classes (n, K)."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X` (n, n_features) and labels `y` (n,)."""
        self.check_settings()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.head_ = self._fit_head(csr_array(X), np.eye(len(self.classes_))[codes])
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities (n, K) for `X` (n, n_features), in the order of `classes_`."""
        return softmax(self._logits(X))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label (n,) for each row of `X` (n, n_features)."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _logits(self, X: Any) -> Floats:
        """Log-probabilities, up to a constant in each row."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self.head_.scores(csr_array(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
