"""The maps from gaps to probabilities.

Gaps (n, K) are finite scores less their row's best, so each row's largest is 0.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tarazu.calibration.matrix import fit_matrix
from tarazu.calibration.softmax import fit_view_weights, softmax
from tarazu.runtime.arrays import Floats, Ints
from tarazu.runtime.storage import stored
from tarazu.svm.platt import Platt, fit_by_newton, soft_targets


@stored("temperature_scaling")
@dataclass(frozen=True)
class TemperatureScaling:
    """One factor for all scores, which keeps their order."""

    inverse_temperature: float

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        # Scores that point the wrong way are flattened, never turned round.
        return cls(max(float(fit_view_weights(gaps[:, None], y)[0]), 0.0))

    def apply(self, gaps: Floats) -> Floats:
        return softmax(self.inverse_temperature * gaps)


@stored("matrix_scaling")
@dataclass(frozen=True)
class MatrixScaling:
    """A temperature, then a K×K map and a bias per class."""

    inverse_temperature: float
    matrix: Floats
    bias: Floats

    @classmethod
    def fit(cls, gaps: Floats, y: Ints) -> Self:
        factor = TemperatureScaling.fit(gaps, y).inverse_temperature
        return cls(factor, *fit_matrix(_centred(factor * gaps), y))

    def apply(self, gaps: Floats) -> Floats:
        logits = _centred(self.inverse_temperature * gaps)
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        return softmax(np.einsum("nj,jk->nk", logits, self.matrix) + self.bias)


@stored("platt_scaling")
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


@stored("isotonic_scaling")
@dataclass(frozen=True)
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


def _centred(logits: Floats) -> Floats:
    return logits - logits.mean(axis=1, keepdims=True)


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
