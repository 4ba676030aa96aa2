"""From a fitted estimator to the head that a model file can hold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from tarazu import storage
from tarazu.arrays import Floats
from tarazu.classifiers.heads import Head, Linear, Margins, Presence, one_column_per_class
from tarazu.errors import InputError

LINEAR_FAMILIES = (
    "LinearSVC",
    "LogisticRegression",
    "LogisticRegressionCV",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
)
# A tree may be certain and wrong, and calibration needs finite scores.
SMALLEST_PROBABILITY = 1e-6
BLOCK_ROWS = 256


def export_head(estimator: Any) -> Head | None:
    """The arrays that score as a fitted `estimator` does, or None if no model file can hold it."""
    if hasattr(estimator, "head_"):
        return estimator.head_ if storage.kind_of(type(estimator.head_)) else None
    # Going by name imports no other family, and leaves out subclasses, which may score otherwise.
    kind = type(estimator)
    family = kind.__name__ if kind.__module__.startswith("sklearn.") else None
    if family in LINEAR_FAMILIES:
        return linear_head(estimator)
    if family in ("MultinomialNB", "ComplementNB"):
        bias = estimator.class_log_prior_ * (family == "MultinomialNB")
        return Linear(np.ascontiguousarray(estimator.feature_log_prob_.T), bias)
    if family == "BernoulliNB":
        present = np.ascontiguousarray(estimator.feature_log_prob_.T)
        absent = np.log1p(-np.exp(present))
        head = Linear(present - absent, estimator.class_log_prior_ + absent.sum(axis=0))
        return head if estimator.binarize is None else Presence(estimator.binarize, head)
    if family in ("SVC", "NuSVC"):
        machine = storage.class_of("kernel_machine")  # only these families run its code
        return Margins(machine.from_svc(estimator.set_params(decision_function_shape="ovr")))
    return None


def linear_head(estimator: Any) -> Linear:
    """From a fitted estimator's `coef_` and `intercept_`."""
    weights = np.atleast_2d(estimator.coef_).T.copy()
    bias = np.zeros_like(weights[:1]) + estimator.intercept_
    return Linear(one_column_per_class(weights), one_column_per_class(bias)[0])


@dataclass(frozen=True)
class ForeignHead:
    """Scores with any other estimator, which can then be ranked though not saved."""

    estimator: Any
    needs_dense: bool

    def scores(self, rows: Any) -> Floats:
        try:
            if not (self.needs_dense and issparse(rows)):
                return self._scores(rows)
            blocks = (rows[i : i + BLOCK_ROWS] for i in range(0, rows.shape[0], BLOCK_ROWS))
            return np.vstack([self._scores(block.toarray()) for block in blocks])
        except ValueError as error:  # a setting that these rows cannot meet
            raise InputError(str(error)) from error

    def _scores(self, rows: Any) -> Floats:
        estimator = self.estimator
        if hasattr(estimator, "predict_joint_log_proba"):
            return estimator.predict_joint_log_proba(rows)
        if hasattr(estimator, "decision_function"):
            return one_column_per_class(estimator.decision_function(rows))
        if hasattr(estimator, "predict_proba"):
            return np.log(np.maximum(estimator.predict_proba(rows), SMALLEST_PROBABILITY))
        return np.eye(len(estimator.classes_))[estimator.predict(rows)]
