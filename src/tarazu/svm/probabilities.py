"""An SVC's margins as class probabilities: Platt scaling, and pairwise coupling for more classes.

Margins are (n_rows,) for two classes. For K they are (n_rows, K(K−1)/2), one-vs-one in
scikit-learn's order, and positive for the first class of each pair.
"""

from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.calibrators import Calibrator, fit_calibrator
from tarazu.calibration.platt import Platt, fit_platt


@dataclass(frozen=True, eq=False)
class Coupling:
    """A sigmoid that all pairs of classes share, and for more than two a multiclass calibrator."""

    platt: Platt
    calibrator: Calibrator | None

    def predict_proba(self, margins: Floats) -> Floats:
        """Probabilities (n_rows, K), with rows that sum to 1."""
        if self.calibrator:
            return self.calibrator.predict_proba(_coupled(self.platt.w * margins))
        positive = self.platt.predict_proba(margins)
        return np.column_stack([1 - positive, positive])


def fit_coupling(margins: Floats, y: Ints, method: str = "none", **platt: Any) -> Coupling:
    """Fit to held-out `margins` and class codes `y` (n_rows,).

    `platt` holds `fit_platt`'s settings, and `method` is the calibrator of more than two classes.
    """
    sigmoid = fit_platt(*pair_outcomes(margins, y), **platt)
    if margins.ndim == 1:
        return Coupling(sigmoid, None)
    return Coupling(sigmoid, fit_calibrator(method, _coupled(sigmoid.w * margins), y))


def pair_outcomes(margins: Floats, y: Ints) -> tuple[Floats, Ints]:
    """What the sigmoid is fitted to: margins (m,), and 1 (m,) where their positive class is true.

    With more than two classes, each pair that holds a row's class counts in both orders, so that
    the order of the classes changes nothing.
    """
    if margins.ndim == 1:
        return margins, y
    first, second = np.triu_indices(_count_classes(margins), 1)
    for_truth = np.concatenate([margins[y[:, None] == first], -margins[y[:, None] == second]])
    return np.outer(for_truth, [1, -1]).ravel(), np.tile([1, 0], len(for_truth))


def _coupled(log_odds: Floats) -> Floats:
    """Log probabilities (n_rows, K) from those of pairs: pᵢ = 1 / (1 + Σⱼ pⱼ/pᵢ).

    This is the pairwise coupling of Price, Knerr, Personnaz and Dreyfus (1994).
    """
    classes = _count_classes(log_odds)
    first, second = np.triu_indices(classes, 1)
    against = (
        np.hstack([-log_odds[:, first == code], log_odds[:, second == code]])
        for code in range(classes)
    )
    return -np.column_stack([np.logaddexp.reduce(odds, axis=1, initial=0) for odds in against])


def _count_classes(margins: Floats) -> int:
    return 1 + isqrt(2 * margins.shape[1])
