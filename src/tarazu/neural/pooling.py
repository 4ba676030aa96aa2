"""An article as the weighted mean of its word vectors, and a linear head on that."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints, unit_rows
from tarazu.neural.word_vectors import WordSequences

_PRIOR_ROWS = 5  # pseudo-counts in the corpus's class shares, which smooth a rare word's
_MIN_WEIGHT = 0.02


@dataclass(frozen=True, eq=False)
class PooledHead:
    """A linear classifier on pooled vectors.

    Attributes:
        word_weights: The weight of each vocabulary entry. The last serves every later one.
        weights: (n_dimensions, n_classes).
        bias: (n_classes,).
    """

    word_weights: Floats
    weights: Floats
    bias: Floats

    def scores(self, rows: WordSequences) -> Floats:
        """Logits (n_articles, n_classes)."""
        return pool(rows, self.word_weights) @ self.weights + self.bias


def fit_word_weights(rows: WordSequences, y: Ints) -> Floats:
    """A weight for each vocabulary entry: how much it says of the class codes `y` (n,).

    The last weight serves words that `rows` lack, which count as seen once.
    """
    classes = np.eye(y.max() + 1)
    shares = np.bincount(y) / len(y)
    df = _counts(rows).sign().T @ classes[y]
    used = np.flatnonzero(df.any(1))
    entries = rows.entries[used]
    size = entries.max(initial=-1) + 2
    # Words made from subwords share an entry, which takes their mean.
    sums = np.bincount(entries, _kl_divergence(df[used], shares), size)
    words = np.bincount(entries, minlength=size)
    weights = np.where(words, sums / words.clip(1), shares @ _kl_divergence(classes, shares))
    return (weights + _MIN_WEIGHT).astype(np.float32)


def pool(rows: WordSequences, word_weights: Floats) -> Floats:
    """(n_articles, n_dimensions) unit vectors; zeros for an article with no known word."""
    uses = _counts(rows)
    uses.data = np.log1p(uses.data) * word_weights.take(rows.entries, mode="clip")[uses.indices]
    return unit_rows((uses @ rows.vectors).astype(np.float64))


def _kl_divergence(df: Floats, shares: Floats) -> Floats:
    """Kullback-Leibler, of the class shares among each word's rows from the corpus's `shares`."""
    own = (df + _PRIOR_ROWS * shares) / (df.sum(1, keepdims=True) + _PRIOR_ROWS)
    return (own * np.log(own / shares)).sum(1)


def _counts(rows: WordSequences) -> csr_array:
    ones = np.ones(len(rows.ids), np.float32)
    counts = csr_array((ones, rows.ids, rows.offsets), (len(rows), len(rows.vectors)), copy=True)
    counts.sum_duplicates()
    return counts
