"""fastText's character n-grams, which give a vector to a word that was never seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.ragged import offsets_of, select

_FNV_START, _FNV_PRIME = 2166136261, 16777619
# fastText reads bytes as signed, and its files depend on that.
_SIGN_EXTENDED = [byte | 0xFFFFFF00 if byte >= 128 else byte for byte in range(256)]


@dataclass(frozen=True, eq=False)
class Subwords:
    """Vectors of hashed n-grams (Bojanowski et al., 2017).

    Attributes:
        min_n, max_n: The n-grams' lengths, in characters.
        n_buckets: The number of hash buckets that the vectors were trained with.
        buckets: (n_kept,) the buckets that were kept, ascending.
        vectors: (n_kept, n_dimensions) their vectors.
    """

    min_n: int
    max_n: int
    n_buckets: int
    buckets: Ints
    vectors: Floats

    @classmethod
    def from_gensim(cls, keyed: Any, words: Sequence[str], limit: int) -> Self | None:
        """Keep the `limit` buckets that `words` use most. None for vectors that have no n-grams."""
        if not getattr(keyed, "bucket", 0):
            return None
        shape = keyed.min_n, keyed.max_n, keyed.bucket
        used = np.array([bucket for word in words for bucket in buckets_of(word, *shape)], np.int64)
        buckets, uses = np.unique(used, return_counts=True)
        kept = np.sort(buckets[np.argsort(-uses, kind="stable")[:limit]])
        return cls(*shape, kept, keyed.vectors_ngrams[kept].astype(np.float16))

    def compose(self, words: Sequence[str]) -> Floats:
        """(n_words, n_dimensions) the mean of each word's kept n-grams; zeros where it has none."""
        from scipy.sparse import csr_array

        hashed = [buckets_of(word, self.min_n, self.max_n, self.n_buckets) for word in words]
        wanted: Ints = np.array([bucket for buckets in hashed for bucket in buckets], np.int64)
        offsets = offsets_of(np.array([len(buckets) for buckets in hashed], np.int64))
        wanted, offsets = select(wanted, offsets, np.isin(wanted, self.buckets))
        needed, columns = np.unique(np.searchsorted(self.buckets, wanted), return_inverse=True)
        uses = csr_array(
            (np.ones(len(columns), np.float32), columns, offsets), (len(words), len(needed))
        )
        sums = uses @ self.vectors[needed].astype(np.float32)
        return sums / np.diff(offsets).clip(1).astype(np.float32)[:, None]


def buckets_of(word: str, min_n: int, max_n: int, n_buckets: int) -> list[int]:
    """The 32-bit FNV-1a hash of each n-gram of "<word>", modulo `n_buckets`."""
    letters = [letter.encode() for letter in f"<{word}>"]
    buckets = []
    for start in range(len(letters)):
        shortest = min_n if 0 < start < len(letters) - 1 else max(min_n, 2)  # no lone < or >
        state = _FNV_START
        for n, letter in enumerate(letters[start : start + max_n], 1):
            for byte in letter:
                state = (state ^ _SIGN_EXTENDED[byte]) * _FNV_PRIME & 0xFFFFFFFF
            if n >= shortest:
                buckets.append(state % n_buckets)
    return buckets
