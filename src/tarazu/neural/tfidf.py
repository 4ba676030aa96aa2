"""The word weights that pooling and the feed-forward network share."""

import numpy as np
from scipy.sparse import csr_array

from tarazu.runtime.arrays import Floats, Ints


def idf_of(columns: Ints, n_rows: int, n_columns: int) -> Floats:
    """Smoothed inverse document frequency. `columns` lists each row's distinct columns."""
    rows_with = np.bincount(columns, minlength=n_columns)
    return (1 + np.log((1 + n_rows) / (1 + rows_with))).astype(np.float32)


def tfidf(counts: csr_array, idf: Floats) -> csr_array:
    """Rows of unit length, in which a word's weight grows with the logarithm of its count."""
    weights = np.log1p(counts.data, dtype=np.float32) * idf[counts.indices]
    owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(owners, weights**2)).clip(1e-12).astype(np.float32)[owners]
    return csr_array((weights, counts.indices, counts.indptr), counts.shape)
