"""An article as the weighted mean of its word vectors, and a linear head on that."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tarazu.neural.tfidf import idf_of, tfidf
from tarazu.neural.word_vectors import WordSequences
from tarazu.runtime.arrays import Floats
from tarazu.runtime.storage import stored


@stored("pooled_head")
@dataclass(frozen=True, eq=False)
class PooledHead:
    """Attributes:
    idf: The weight of each vocabulary entry. The last serves every later one.
    weights: (n_dimensions, n_classes).
    bias: (n_classes,).
    """

    idf: Floats
    weights: Floats
    bias: Floats

    def scores(self, rows: WordSequences) -> Floats:
        return pool(rows, self.idf) @ self.weights + self.bias


def fit_idf(rows: WordSequences) -> Floats:
    """A weight per vocabulary entry that `rows` reach, and a last one for all other words."""
    counts = _counts(rows)
    by_word = idf_of(counts.indices, *counts.shape)
    used = np.unique(counts.indices)
    idf = np.full(rows.entries[used].max(initial=-1) + 2, 1 + np.log(1 + len(rows)), np.float32)
    # Words made from subwords share an entry, which takes the weight of the rarest.
    idf[rows.entries[used]] = 0
    np.maximum.at(idf, rows.entries[used], by_word[used])
    return idf


def pool(rows: WordSequences, idf: Floats) -> Floats:
    """(n_articles, n_dimensions) unit vectors; zeros for an article with no known word."""
    weights = tfidf(_counts(rows), idf.take(rows.entries, mode="clip"))
    sums = (weights @ rows.vectors).astype(np.float64)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)


def _counts(rows: WordSequences) -> csr_array:
    ones = np.ones(len(rows.ids), np.float32)
    counts = csr_array((ones, rows.ids, rows.offsets), (len(rows), len(rows.vectors)), copy=True)
    counts.sum_duplicates()
    return counts
