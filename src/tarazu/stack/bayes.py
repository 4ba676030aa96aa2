"""Multinomial and complement naive Bayes, from one sparse table of class totals."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints
from tarazu.calibration.cross_fit import FOLDS
from tarazu.parallel import run_jobs
from tarazu.ragged import ranges
from tarazu.stack.features import FactoredMatrix
from tarazu.stack.labels import FoldedLabels

# Added to every total, in units of one feature of one article.
MULTINOMIAL_SMOOTHING, COMPLEMENT_SMOOTHING = 0.05, 0.5
_BLOCK_FEATURES = 4000  # their temporaries stay in the cache


@dataclass(frozen=True, eq=False)
class Bayes:
    """Weights are worked out for each batch's features: a table of them all would be dense.

    Attributes:
        totals: (n_features, K) each class's sum of each feature, in units of a typical value.
        means: (K,) the mean of each column of `totals`.
    """

    totals: csr_array
    means: Floats

    @classmethod
    def fit(cls, features: FactoredMatrix, labels: FoldedLabels) -> tuple[Self, Floats]:
        """The fitted model, and its out-of-fold scores (n, 2K), laid out as `weights` are."""
        unit = _typical_value(features)
        work = partial(_score_fold, features, labels, unit)
        held_out = np.empty((len(labels.y), 2 * labels.n_classes), np.float32)
        for fold, scores in enumerate(run_jobs(work, range(FOLDS), "Fitting naive Bayes")):
            held_out[labels.folds == fold] = scores
        totals = features.transposed_dot(labels.targets() / unit)
        return cls(csr_array(totals), _means(totals)), held_out

    def weights(self, places: Ints) -> Floats:
        """(m, 2K) multinomial, then complement weights of the features at `places` (m,)."""
        table = self.totals
        lengths = table.indptr.take(places + 1) - table.indptr.take(places)
        cells = ranges(table.indptr.take(places), lengths)
        totals = np.zeros((len(places), len(self.means)), np.float32)
        totals[np.arange(len(places)).repeat(lengths), table.indices[cells]] = table.data[cells]
        return _weights(totals, self.means)


def _score_fold(features: FactoredMatrix, labels: FoldedLabels, unit: float, fold: int) -> Floats:
    totals = features.transposed_dot(labels.targets(without_fold=fold) / unit)
    held_out = features._replace(rows=features.rows[np.flatnonzero(labels.folds == fold)])
    return held_out.dot(_weights(totals, _means(totals)))


def _weights(totals: Floats, means: Floats) -> Floats:
    weights, means = np.empty((len(totals), 2 * len(means)), np.float32), means[:, None]
    for start in range(0, len(totals), _BLOCK_FEATURES):
        rows = slice(start, start + _BLOCK_FEATURES)
        # A row for each class, since NumPy's loops are slow along a short axis.
        overall, own = np.einsum("fk->f", totals[rows]), totals[rows].T.copy()
        multinomial = (own + MULTINOMIAL_SMOOTHING) / (means + MULTINOMIAL_SMOOTHING)
        others = overall - own + COMPLEMENT_SMOOTHING
        complement = (means.sum() - means + COMPLEMENT_SMOOTHING) / others
        # A feature that no training row has would only vote for the smallest class.
        weights[rows] = (np.log(np.concatenate([multinomial, complement])) * (overall > 0)).T
    return weights


def _means(totals: Floats) -> Floats:
    return (np.einsum("fk->k", totals, dtype=float) / max(len(totals), 1)).astype(np.float32)


def _typical_value(features: FactoredMatrix) -> float:
    """The mean of the products of a row's entry and one of that unit's parts."""
    rows, parts = features
    count = int(np.diff(parts.indptr) @ np.diff(rows.indptr).astype(np.int64))
    total = features.dot(np.ones(parts.shape[1], np.float32)).sum(dtype=float)
    return float(total) / count if count else 1.0
