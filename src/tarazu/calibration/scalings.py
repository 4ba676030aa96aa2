"""The maps from gaps to probabilities.

Gaps (n, K) are finite scores less their row's best, so each row's largest is 0.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.matrix import fit_matrix
from tarazu.calibration.platt import Platt, fit_by_newton, soft_targets
from tarazu.calibration.softmax import fit_positive_view_weights, softmax

_ROWS_FOR_TEMPERING = 10_000  # Plenty for three weights.


@dataclass(frozen=True)
class TemperatureScaling:
    """One factor for all scores, which keeps their order."""

    inverse_temperature: float

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        return cls(float(fit_positive_view_weights(gaps[:, None], y)[0]))

    def apply(self, gaps: Floats) -> Floats:
        return softmax(self.inverse_temperature * gaps)


@dataclass(frozen=True, eq=False)
class MatrixScaling:
    """A temperature that adapts to each row, then a K×K map and a bias on the log probabilities."""

    typical_lead: float
    view_weights: Floats
    least_probability: float
    matrix: Floats
    bias: Floats

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        leads = -np.partition(gaps, -2, axis=1)[:, -2]
        lead = float(np.median(leads[leads > 0])) if leads.any() else 1.0
        every = 1 + len(y) // _ROWS_FOR_TEMPERING
        weights = fit_positive_view_weights(_gap_views(gaps[::every], lead), y[::every])
        return cls._after_tempering(gaps, y, lead, weights)

    @classmethod
    def fit_untempered(cls, gaps: Floats, y: Ints) -> Self:
        """For log-probabilities that are calibrated already, whose small gaps mean real doubt."""
        return cls._after_tempering(gaps, y, 1.0, np.array([1.0, 0, 0]))

    @classmethod
    def _after_tempering(cls, gaps: Floats, y: Ints, lead: float, weights: Floats) -> Self:
        # n rows cannot vouch for less, and a lower log probability would swamp the map.
        least = 1 / gaps.size
        return cls(lead, weights, least, *fit_matrix(_tempered(gaps, lead, weights, least), y))

    def apply(self, gaps: Floats) -> Floats:
        logits = _tempered(gaps, self.typical_lead, self.view_weights, self.least_probability)
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        return softmax(np.einsum("nj,jk->nk", logits, self.matrix) + self.bias)


@dataclass(frozen=True)
class PlattScaling:
    """A sigmoid for each class against the rest."""

    sigmoids: tuple[Platt, ...]

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        columns = enumerate(_odds_against_rest(gaps))
        return cls(tuple(fit_by_newton(odds, soft_targets(y == k)) for k, odds in columns))

    def apply(self, gaps: Floats) -> Floats:
        columns = zip(self.sigmoids, _odds_against_rest(gaps), strict=True)
        return np.column_stack([sigmoid.predict_proba(odds) for sigmoid, odds in columns])


@dataclass(frozen=True, eq=False)
class IsotonicScaling:
    """A rising curve for each class against the rest: straight lines through (knots, levels)."""

    knots: tuple[Floats, ...]
    levels: tuple[Floats, ...]

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        columns = enumerate(_odds_against_rest(gaps))
        curves = [_rising_curve(odds, soft_targets(y == k)) for k, odds in columns]
        return cls(*zip(*curves, strict=True))

    def apply(self, gaps: Floats) -> Floats:
        columns = zip(_odds_against_rest(gaps), self.knots, self.levels, strict=True)
        return np.column_stack([np.interp(*column) for column in columns])


type Scaling = TemperatureScaling | MatrixScaling | PlattScaling | IsotonicScaling


def _gap_views(gaps: Floats, typical_lead: float) -> Floats:
    """(n, 3, K): the gaps as they are, on a log scale, and in units of their row's spread.

    Each keeps the classes' order. The last two tame scores that grow with a text's length.
    """
    gaps = gaps / typical_lead
    spread = 0.25 - gaps.mean(axis=1, keepdims=True)  # The 0.25 leaves a near tie as one.
    return np.stack([gaps, -np.log1p(-gaps), gaps / spread], axis=1)


def _tempered(gaps: Floats, typical_lead: float, view_weights: Floats, least: float) -> Floats:
    logits = np.einsum("v,nvk->nk", view_weights, _gap_views(gaps, typical_lead))
    return np.log(softmax(logits) + least)


def _odds_against_rest(gaps: Floats) -> Floats:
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


def _rising_curve(scores: Floats, targets: Floats) -> tuple[Floats, Floats]:
    from scipy.optimize import isotonic_regression

    distinct, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(places, targets) / counts, weights=counts)
    corners = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return distinct[corners], fit.x[corners]
