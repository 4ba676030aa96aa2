"""TF-IDF rows of about unit length, kept as a product of two sparse matrices."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints, with_values
from tarazu.stack.bags import Bag


class Factors(NamedTuple):
    """The (n_articles, n_features) matrix `rows @ parts`."""

    rows: csr_array
    parts: csr_array

    def times(self, weights: Floats) -> Floats:
        """(n_articles, m) scores from (n_features, m) weights."""
        return self.rows @ (self.parts @ weights)

    def sums(self, shares: Floats) -> Floats:
        """(n_features, m) sums of the rows, each taken by its (n_articles, m) shares."""
        return self.parts.T @ (self.rows.T @ shares)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The features that a view knows.

    Attributes:
        keys: (n_features,) ascending.
        rarity: (n_features,) inverse document frequencies.
        unknown_rarity: That of any other feature. It scores nothing but still lengthens its row,
            so that unfamiliar text gets weaker scores.
        typical_square: The mean squared length of a training row.
    """

    keys: Ints
    rarity: Floats
    unknown_rarity: float
    typical_square: float

    @classmethod
    def fit(cls, bag: Bag, limit: int) -> tuple[Self, Factors]:
        """Keep the `limit` features that the most articles have."""
        n = bag.counts.shape[0]
        shares = np.bincount(bag.counts.indices, minlength=bag.counts.shape[1]) / (n + 1)
        # As if words fell independently: the true count would need `counts @ parts`.
        absent = np.repeat(np.log1p(-shares), np.diff(bag.parts.indptr))
        articles = -(n + 1) * np.expm1(np.bincount(bag.parts.indices, absent, len(bag.keys)))
        kept = np.sort(np.argsort(-articles, kind="stable")[:limit])
        rarity = (1 + np.log((n + 1) / (articles[kept] + 1))).astype(np.float32)
        unknown_rarity = 1 + float(np.log(n + 1))
        parts, squares = _weigh(bag, kept, rarity, unknown_rarity)
        vocabulary = cls(bag.keys[kept], rarity, unknown_rarity, float(squares.mean()) or 1.0)
        return vocabulary, Factors(vocabulary._shorten(bag.counts, squares), parts)

    def transform(self, bag: Bag) -> tuple[Factors, Ints]:
        """The bag's known features, and their positions in `keys`."""
        places = np.searchsorted(self.keys, bag.keys)
        known = np.flatnonzero(places < len(self.keys))
        known = known[self.keys[places[known]] == bag.keys[known]]
        parts, squares = _weigh(bag, known, self.rarity[places[known]], self.unknown_rarity)
        return Factors(self._shorten(bag.counts, squares), parts), places[known]

    def _shorten(self, counts: csr_array, squares: Floats) -> csr_array:
        # Halfway to the typical length, so that a few words say less than a whole article.
        lengths = np.sqrt((squares + np.float32(self.typical_square)) / 2)
        return with_values(counts, counts.data / np.repeat(lengths, np.diff(counts.indptr)))


def _weigh(bag: Bag, known: Ints, rarity: Floats, unknown: float) -> tuple[csr_array, Floats]:
    """The known columns of `parts` times their rarity, and each article's squared length.

    The length leaves out the overlap between different words, which makes it cheap.
    """
    rarities = np.full(len(bag.keys), unknown, np.float32)
    rarities[known] = rarity
    parts = with_values(bag.parts, bag.parts.data * rarities[bag.parts.indices])
    unit_squares = with_values(parts, parts.data**2) @ np.ones_like(rarities)
    return parts[:, known], with_values(bag.counts, bag.counts.data**2) @ unit_squares
