"""TF-IDF rows of about unit length, kept as a product of two sparse matrices."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array, csr_array

from tarazu.arrays import Floats, Ints, find_sorted, largest, with_values
from tarazu.ragged import blocks_of
from tarazu.stack.bags import Parts


class FactoredMatrix(NamedTuple):
    """The (n_articles, n_features) matrix X = `rows @ parts`."""

    rows: csc_array
    parts: csr_array

    def dot(self, weights: Floats) -> Floats:
        """`X @ weights`: (n_articles, m) from (n_features, m)."""
        return self.rows @ (self.parts @ weights)

    def transposed_dot(self, columns: Floats) -> Floats:
        """`X.T @ columns`: (n_features, m) from (n_articles, m)."""
        return self.parts.T @ (self.rows.T @ columns)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The features that a view knows.

    Attributes:
        keys: (n_features,) ascending.
        idf: (n_features,) inverse document frequencies.
        unknown_idf: That of any other feature. It scores nothing but still lengthens its row,
            so that unfamiliar text gets weaker scores.
        mean_squared_norm: The mean squared length of a training row.
    """

    keys: Ints
    idf: Floats
    unknown_idf: float
    mean_squared_norm: float

    @classmethod
    def fit(
        cls, counts: csc_array, parts: Parts, limit: int
    ) -> tuple[Self, FactoredMatrix, Floats]:
        """Keep the `limit` features that the most articles have, of `counts @ parts.amounts`.

        Also return the TF-IDF rows, into which `counts` are turned, and each unit's squared length.
        """
        n, (amounts, keys) = counts.shape[0], parts
        # As if units fell independently: the true count would need the product, which is too large.
        absent = np.log1p(-np.diff(counts.indptr) / (n + 1)).repeat(np.diff(amounts.indptr))
        df = -(n + 1) * np.expm1(np.bincount(amounts.indices, absent, len(keys)))
        kept = largest(df, limit) & (df > 0)
        unknown_idf = 1 + float(np.log(n + 1))
        idf = np.where(kept, 1 + np.log((n + 1) / (df + 1)), unknown_idf).astype(np.float32)
        squares = squared_lengths(amounts, idf**2)
        own = squared_lengths(counts, squares)
        vocabulary = cls(keys[kept], idf[kept], unknown_idf, float(own.mean()) or 1.0)
        weighed = with_values(amounts, amounts.data * idf[amounts.indices])[:, kept.nonzero()[0]]
        norms = vocabulary._norms(own)
        for block in blocks_of(counts.nnz):
            counts.data[block] /= norms.take(counts.indices[block])
        return vocabulary, FactoredMatrix(counts, weighed), squares

    def look_up(self, keys: Ints) -> tuple[Floats, Ints, Ints]:
        """Each key's idf, the positions in `keys` of the known ones, and their own positions."""
        known, places = find_sorted(self.keys, keys)
        idf = np.full(len(keys), self.unknown_idf, np.float32)
        idf[known] = self.idf.take(places)
        return idf, known, places

    def scores(self, counts: csc_array, squares: Floats, unit_scores: Floats) -> Floats:
        """(n, m) from each unit's squared length (n_units,) and its scores (n_units, m)."""
        return counts @ unit_scores / self._norms(squared_lengths(counts, squares))[:, None]

    def _norms(self, own: Floats) -> Floats:
        """Pivoted length normalisation, so that a few words say less than a whole article.

        `own` (n,) are squared lengths that leave out the overlap between words, which is costly.
        """
        return np.sqrt((own + self.mean_squared_norm) / 2)


def squared_lengths(rows: csr_array | csc_array, squares: Floats) -> Floats:
    """(n,) for `rows` (n, m) of orthogonal units, whose squared lengths are `squares` (m,)."""
    return with_values(rows, rows.data**2) @ squares
