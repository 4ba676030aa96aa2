"""Word vectors with fastText's subwords, and articles as sequences of those vectors."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Floats, Ints, unit_rows
from tarazu.ragged import offsets_of, ranges, select
from tarazu.text.clean import fold_spelling
from tarazu.text.documents import Documents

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


@dataclass(frozen=True, eq=False)
class WordSequences:
    """Articles as runs of ids, with the vectors of the words that they use.

    Attributes:
        vectors: (n_words, n_dimensions) float32 unit vectors.
        entries: (n_words,) each word's place in the vocabulary, which is the same in any batch.
            Words made from subwords all take the place after its last.
        ids: (n_tokens,) int32 rows of `vectors`.
        offsets: (n_articles + 1,) bounds of each article in `ids`.
    """

    vectors: Floats
    entries: Ints
    ids: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Ints) -> Self:
        lengths = np.diff(self.offsets)[rows]
        ids = self.ids[ranges(self.offsets[:-1][rows], lengths)]
        return replace(self, ids=ids, offsets=offsets_of(lengths))


@dataclass(frozen=True, eq=False)
class WordVectors:
    """The extractor behind every classifier that reads word vectors. It needs no gensim.

    Attributes:
        vocabulary: Words, those most frequent in the training rows first.
        vectors: (n_vocabulary, n_dimensions) float16, as trained or read.
        centre: (n_dimensions,) the mean vector, which is subtracted from each.
        subwords: fastText's n-grams, for words outside the vocabulary.
        folded: Whether words are looked up by `fold_spelling`, as those of a user's file are.
    """

    vocabulary: pa.Array
    vectors: Floats
    centre: Floats
    subwords: Subwords | None
    folded: bool

    @classmethod
    def of(
        cls, vocabulary: list[str], vectors: Floats, subwords: Subwords | None, folded: bool
    ) -> Self:
        """From words and their `vectors` (n_vocabulary, n_dimensions) in any float type."""
        words = pa.array(vocabulary, pa.large_string())
        centre = vectors.mean(0, np.float64).astype(np.float32)
        return cls(words, vectors.astype(np.float16), centre, subwords, folded)

    def transform(self, documents: Documents) -> WordSequences:
        """A token takes the vector of its term, or else of its written form, or else of its
        subwords. Dropped words, and those with none of the three, are left out."""
        places = self._places
        keys = lookup_keys(documents, places, self.folded)
        # Sorted, so that sums over an article's words run in one order in any batch.
        known = sorted({key for key in keys.values() if key in places}, key=places.__getitem__)
        unseen, composed = self._compose(
            sorted({key for key in keys.values() if key not in places})
        )
        entries = np.array([places.get(key, len(places)) for key in known + unseen], np.int32)
        vectors = np.concatenate([self.vectors[entries[: len(known)]], composed])
        vectors = unit_rows(vectors - self.centre)

        rows = {key: row for row, key in enumerate(known + unseen)}
        row_of_word = np.full(len(documents.words), -1, np.int32)
        row_of_word[list(keys)] = [rows.get(key, -1) for key in keys.values()]
        ids = row_of_word[documents.ids]
        return WordSequences(vectors, entries, *select(ids, documents.article_offsets, ids >= 0))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.vocabulary.to_pylist())}

    def _compose(self, words: list[str]) -> tuple[list[str], Floats]:
        """Those of `words` that subwords can give a vector, and their vectors."""
        if self.subwords is None:
            return [], np.zeros((0, len(self.centre)), np.float32)
        vectors = self.subwords.compose(words)
        found = np.flatnonzero(vectors.any(1))
        return [words[place] for place in found], vectors[found]


def lookup_keys(documents: Documents, vocabulary: Container[str], folded: bool) -> dict[int, str]:
    """For each word that `documents` use and do not drop: its term or else its written form, as
    `vocabulary` spells it. A word that it lacks keeps its term."""
    terms, words = documents.terms.to_pylist(), documents.words.to_pylist()
    keys = {}
    for word in np.flatnonzero(np.bincount(documents.ids)).tolist():
        if term := terms[word]:
            forms = map(fold_spelling, (term, words[word])) if folded else (term, words[word])
            keys[word] = next((form for form in forms if form in vocabulary), term)
    return keys
