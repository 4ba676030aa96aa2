"""Our one-vs-rest logistic regression, fitted by conjugate gradients."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit, log_expit
from sklearn.exceptions import ConvergenceWarning

from tarazu.arrays import Floats
from tarazu.calibration.solvers import column_dots, conjugate_gradients
from tarazu.classifiers.count_classifier import CountClassifier
from tarazu.classifiers.heads import Linear
from tarazu.validation import check_number, check_whole

MAX_CONJUGATE_STEPS = 50
MAX_HALVINGS = 30


def cost_and_gradient(
    theta: Floats, design: csr_array, targets: Floats, l2: float
) -> tuple[Floats, Floats]:
    """Each class's mean log loss plus λ/(2m) Σθⱼ², and its gradient.

    `design` (m, d) opens with a column of ones, whose weight is not penalised. `theta` is (d, K)
    and `targets` (m, K).
    """
    margins, penalised = design @ theta, _without_bias(theta)
    losses = -log_expit((2 * targets - 1) * margins).sum(axis=0)
    gradient = design.T @ (expit(margins) - targets) + l2 * penalised
    cost = losses + l2 / 2 * column_dots(penalised, penalised)
    return cost / len(targets), gradient / len(targets)


class OneVsRestLogistic(CountClassifier):
    """L2-penalised one-vs-rest logistic regression, by Newton-CG on all classes at once.

    Args:
        l2: λ, the weight of the penalty.
        max_iter: The most Newton steps.
        tol: A class is done once no entry of its gradient exceeds this.
    """

    def __init__(self, l2: float = 0.1, max_iter: int = 100, tol: float = 1e-5) -> None:
        self.l2 = l2
        self.max_iter = max_iter
        self.tol = tol

    def check_settings(self) -> None:
        check_number("l2", self.l2, at_least=0)
        check_whole("max_iter", self.max_iter)
        check_number("tol", self.tol)

    def _fit_head(self, rows: csr_array, one_hot: Floats) -> Linear:
        design = hstack([csr_array(np.ones((rows.shape[0], 1))), rows], format="csr")
        theta = np.zeros((design.shape[1], one_hot.shape[1]))
        cost, gradient = cost_and_gradient(theta, design, one_hot, self.l2)
        self.n_iter_ = 0
        while (active := np.abs(gradient).max(axis=0) > self.tol).any():
            if self.n_iter_ == self.max_iter:
                warnings.warn("Not converged: raise max_iter.", ConvergenceWarning, stacklevel=3)
                break
            self.n_iter_ += 1
            start, targets = theta[:, active], one_hot[:, active]
            step = _newton_step(start, gradient[:, active], design, self.l2)
            for _ in range(MAX_HALVINGS):
                new_cost, new_gradient = cost_and_gradient(start + step, design, targets, self.l2)
                if not (overshot := new_cost > cost[active]).any():
                    break
                step[:, overshot] /= 2
            theta[:, active] = start + step
            cost[active], gradient[:, active] = new_cost, new_gradient
        return Linear(theta[1:], theta[0])

    def _logits(self, X: Any) -> Floats:
        return log_expit(super()._logits(X))


def _newton_step(theta: Floats, gradient: Floats, design: csr_array, l2: float) -> Floats:
    """Solve `hessian @ step = -gradient` for each class, as loosely as Newton's method allows."""
    rows, probabilities = design.shape[0], expit(design @ theta)
    curvature = probabilities * (1 - probabilities) / rows

    def hessian(direction: Floats) -> Floats:
        return design.T @ (curvature * (design @ direction)) + l2 / rows * _without_bias(direction)

    return conjugate_gradients(hessian, -gradient, MAX_CONJUGATE_STEPS, tolerance=0.1)


def _without_bias(theta: Floats) -> Floats:
    return np.vstack([np.zeros_like(theta[:1]), theta[1:]])
