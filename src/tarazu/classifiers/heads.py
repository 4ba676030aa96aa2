"""Fitted classifiers over word counts, reduced to the arrays that score a row."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints, with_values
from tarazu.ragged import shards

_BLOCK_VALUES = 1 << 17


class Head(Protocol):
    """A fitted classifier, as much of it as scoring needs."""

    def scores(self, rows: Any) -> Floats:
        """(n, K) scores on a log-odds-like scale."""


@dataclass(frozen=True, eq=False)
class Linear:
    """Scores `rows @ weights + bias`, with a column for each class."""

    weights: Floats  # (n_features, K)
    bias: Floats

    def scores(self, rows: csr_array) -> Floats:
        return rows @ self.weights + self.bias


@dataclass(frozen=True, eq=False)
class Presence:
    """Scores whether each count exceeds a threshold."""

    threshold: float
    head: Head

    def scores(self, rows: csr_array) -> Floats:
        return self.head.scores(with_values(rows, (rows.data > self.threshold).astype(float)))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Adds a term in the squared counts, as Gaussian naive Bayes has."""

    square_weights: Floats  # (n_features, K)
    linear: Linear

    def scores(self, rows: csr_array) -> Floats:
        squares = with_values(rows, rows.data.astype(float) ** 2)
        return squares @ self.square_weights + self.linear.scores(rows)


@dataclass(frozen=True, eq=False)
class Margins:
    """Scores by a `decision_function`."""

    machine: Any

    def scores(self, rows: csr_array) -> Floats:
        return one_column_per_class(self.machine.decision_function(rows))


@dataclass(frozen=True, eq=False)
class Tfidf:
    """Scores sublinear TF-IDF rows of unit length."""

    idf: Floats
    head: Head

    def scores(self, rows: csr_array) -> Floats:
        return self.head.scores(weigh(rows, self.idf))


@dataclass(frozen=True, eq=False)
class MissingClasses:
    """Gives `classes` columns, where `head` was fitted on `rows` rows that had only `present`."""

    head: Head
    present: Ints
    classes: int
    rows: int

    def scores(self, rows: Any) -> Floats:
        return self.spread(self.head.scores(rows))

    def spread(self, scores: Floats) -> Floats:
        """A class that was never seen never leads, and gets at most one chance in `rows`."""
        rare = np.logaddexp.reduce(scores, axis=1) - np.log(self.rows + self.classes)
        spread = np.repeat(np.minimum(rare, scores.min(axis=1))[:, None], self.classes, axis=1)
        spread[:, self.present] = scores
        return spread


def inverse_frequencies(counts: csr_array) -> Floats:
    """(n_features,) smoothed inverse document frequencies."""
    rows_with = np.zeros(counts.shape[1], int)
    np.add.at(rows_with, counts.indices, 1)  # bincount would copy them as 64-bit indices
    return np.log((1 + counts.shape[0]) / (1 + rows_with)) + 1


def weigh(counts: csr_array, idf: Floats) -> csr_array:
    """scikit-learn's `TfidfTransformer(sublinear_tf=True)`, which prediction does not import."""
    values = counts.data.astype(float)
    for rows in shards(counts.indptr, _BLOCK_VALUES):
        bounds = counts.indptr[rows.start : rows.stop + 1]
        block, lengths = values[bounds[0] : bounds[-1]], np.diff(bounds)
        # A field weight below 1 gives counts below 1, whose logarithm would turn negative.
        block[block > 1] = 1 + np.log(block[block > 1])
        block *= idf.take(counts.indices[bounds[0] : bounds[-1]])
        row_of = np.arange(len(lengths)).repeat(lengths)
        block /= np.sqrt(np.bincount(row_of, block**2)).take(row_of)
    return with_values(counts, values)


def one_column_per_class(values: Floats) -> Floats:
    """Spread a two-class margin over two columns, whose softmax is the margin's sigmoid."""
    return values.reshape(-1, 1) * [-0.5, 0.5] if values.shape[1:] in ((), (1,)) else values
