"""TF-IDF rows of about unit length, kept as a product of two sparse matrices."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints, with_values
from tarazu.stack.bags import Bag


class FactoredMatrix(NamedTuple):
    """The (n_articles, n_features) matrix X = `rows @ parts`."""

    rows: csr_array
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
    def fit(cls, bag: Bag, limit: int) -> tuple[Self, FactoredMatrix]:
        """Keep the `limit` features that the most articles have. Also return the TF-IDF rows."""
        n = bag.counts.shape[0]
        word_df = np.bincount(bag.counts.indices, minlength=bag.counts.shape[1]) / (n + 1)
        # As if words fell independently: the true count would need `counts @ parts`.
        absent = np.repeat(np.log1p(-word_df), np.diff(bag.parts.indptr))
        df = -(n + 1) * np.expm1(np.bincount(bag.parts.indices, absent, len(bag.keys)))
        kept = np.sort(np.argsort(-df, kind="stable")[:limit])
        idf = (1 + np.log((n + 1) / (df[kept] + 1))).astype(np.float32)
        unknown_idf = 1 + float(np.log(n + 1))
        parts, squared_norms = _apply_idf(bag, kept, idf, unknown_idf)
        vocabulary = cls(bag.keys[kept], idf, unknown_idf, float(squared_norms.mean()) or 1.0)
        return vocabulary, FactoredMatrix(vocabulary._normalise(bag.counts, squared_norms), parts)

    def transform(self, bag: Bag) -> tuple[FactoredMatrix, Ints]:
        """The TF-IDF rows over the bag's known features, and those features' places in `keys`."""
        places = np.searchsorted(self.keys, bag.keys)
        known = np.flatnonzero(places < len(self.keys))
        known = known[self.keys[places[known]] == bag.keys[known]]
        parts, squared_norms = _apply_idf(bag, known, self.idf[places[known]], self.unknown_idf)
        return FactoredMatrix(self._normalise(bag.counts, squared_norms), parts), places[known]

    def _normalise(self, counts: csr_array, squared_norms: Floats) -> csr_array:
        # Pivoted length normalisation, so that a few words say less than a whole article.
        lengths = np.sqrt((squared_norms + np.float32(self.mean_squared_norm)) / 2)
        return with_values(counts, counts.data / np.repeat(lengths, np.diff(counts.indptr)))


def _apply_idf(bag: Bag, known: Ints, idf: Floats, unknown: float) -> tuple[csr_array, Floats]:
    """The known columns of `parts` times their idf, and each article's squared length.

    The length leaves out the overlap between different words, which makes it cheap.
    """
    idfs = np.full(len(bag.keys), unknown, np.float32)
    idfs[known] = idf
    parts = with_values(bag.parts, bag.parts.data * idfs[bag.parts.indices])
    by_unit = with_values(parts, parts.data**2) @ np.ones_like(idfs)
    return parts[:, known], with_values(bag.counts, bag.counts.data**2) @ by_unit
