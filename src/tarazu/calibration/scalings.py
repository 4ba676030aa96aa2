"""The maps from gaps to probabilities.

Gaps (n, K) are max-shifted logits: finite scores less their row's best, whose gap is 0.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.matrix import fit_matrix
from tarazu.calibration.platt import Platt, fit_by_newton, soft_targets
from tarazu.calibration.softmax import fit_positive_view_weights, softmax

_TEMPERATURE_ROWS = 10_000  # Plenty for three weights.


@dataclass(frozen=True)
class TemperatureScaling:
    """One factor for all scores, which keeps their order."""

    inverse_temperature: float

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        """Fit to held-out `gaps` (n, K) and class codes `y` (n,)."""
        return cls(float(fit_positive_view_weights(gaps[:, None], y)[0]))

    def apply(self, gaps: Floats) -> Floats:
        """Probabilities (n, K) for `gaps` (n, K)."""
        return softmax(self.inverse_temperature * gaps)


@dataclass(frozen=True, eq=False)
class MatrixScaling:
    """A temperature that adapts to each row, then a K×K map and a bias on the log probabilities.

    Attributes:
        median_margin: The median gap between a row's two best scores: the unit of the gaps.
        view_weights: (3,) the weights of the gaps as they are, on a log scale, and standardised.
        min_probability: Added to each probability before its logarithm.
        matrix, bias: (K, K) and (K,).
    """

    median_margin: float
    view_weights: Floats
    min_probability: float
    matrix: Floats
    bias: Floats

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        """Fit to held-out `gaps` (n, K) and class codes `y` (n,)."""
        margins = -np.partition(gaps, -2, axis=1)[:, -2]
        margin = float(np.median(margins[margins > 0])) if margins.any() else 1.0
        every = 1 + len(y) // _TEMPERATURE_ROWS
        weights = fit_positive_view_weights(_gap_views(gaps[::every], margin), y[::every])
        # n rows cannot estimate a smaller probability, and its logarithm would dominate the map.
        least = 1 / gaps.size
        return cls(margin, weights, least, *fit_matrix(_tempered(gaps, margin, weights, least), y))

    def apply(self, gaps: Floats) -> Floats:
        """Probabilities (n, K) for `gaps` (n, K)."""
        logits = _tempered(gaps, self.median_margin, self.view_weights, self.min_probability)
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        return softmax(np.einsum("nj,jk->nk", logits, self.matrix) + self.bias)


@dataclass(frozen=True)
class PlattScaling:
    """A sigmoid for each class against the rest."""

    sigmoids: tuple[Platt, ...]

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        """Fit to held-out `gaps` (n, K) and class codes `y` (n,)."""
        columns = enumerate(_one_vs_rest_log_odds(gaps))
        return cls(tuple(fit_by_newton(odds, soft_targets(y == k)) for k, odds in columns))

    def apply(self, gaps: Floats) -> Floats:
        """One-vs-rest probabilities (n, K) for `gaps` (n, K). Rows need not sum to 1."""
        columns = zip(self.sigmoids, _one_vs_rest_log_odds(gaps), strict=True)
        return np.column_stack([sigmoid.predict_proba(odds) for sigmoid, odds in columns])


@dataclass(frozen=True, eq=False)
class IsotonicScaling:
    """One-vs-rest isotonic regression: for each class, straight lines through (knots, levels)."""

    knots: tuple[Floats, ...]
    levels: tuple[Floats, ...]

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        """Fit to held-out `gaps` (n, K) and class codes `y` (n,)."""
        columns = enumerate(_one_vs_rest_log_odds(gaps))
        curves = [_isotonic_curve(odds, soft_targets(y == k)) for k, odds in columns]
        return cls(*zip(*curves, strict=True))

    def apply(self, gaps: Floats) -> Floats:
        """One-vs-rest probabilities (n, K) for `gaps` (n, K). Rows need not sum to 1."""
        columns = zip(_one_vs_rest_log_odds(gaps), self.knots, self.levels, strict=True)
        return np.column_stack([np.interp(*column) for column in columns])


type Scaling = TemperatureScaling | MatrixScaling | PlattScaling | IsotonicScaling


def _gap_views(gaps: Floats, median_margin: float) -> Floats:
    """(n, 3, K): the gaps as they are, on a log scale, and in units of their row's spread.

    Each keeps the classes' order. The last two tame scores that grow with a text's length.
    """
    gaps = gaps / median_margin
    spread = 0.25 - gaps.mean(axis=1, keepdims=True)  # The 0.25 leaves a near tie as one.
    return np.stack([gaps, -np.log1p(-gaps), gaps / spread], axis=1)


def _tempered(gaps: Floats, median_margin: float, view_weights: Floats, least: float) -> Floats:
    logits = np.einsum("v,nvk->nk", view_weights, _gap_views(gaps, median_margin))
    return np.log(softmax(logits) + least)


def _one_vs_rest_log_odds(gaps: Floats) -> Floats:
    """(K, n): each class's log odds against all the others, which no offset per row can move."""
    best = np.arange(len(gaps)), gaps.argmax(axis=1)
    others = gaps.copy()
    others[best] = -np.inf
    # Summed apart from the best class, beside which they could all round to nothing.
    second = others.max(axis=1, keepdims=True)
    shares = np.exp(others - second)
    total = shares.sum(axis=1, keepdims=True)
    odds = gaps - np.log1p(np.exp(second) * (total - shares))
    odds[best] = -(second + np.log(total))[:, 0]
    return np.ascontiguousarray(odds.T)


def _isotonic_curve(scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
    from scipy.optimize import isotonic_regression

    distinct, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(places, targets) / counts, weights=counts)
    corners = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return distinct[corners], fit.x[corners]
