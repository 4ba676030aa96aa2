"""The first words of articles, which are all that the test of familiarity reads."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from tarazu.arrays import Ints, Mask, with_values
from tarazu.ragged import offsets_of, ranges, take_runs
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents

MAX_WORDS = 128
# A word this far in counts half as much as the first.
_HALFWAY_WORD = 30


class Openings(NamedTuple):
    """Articles of `lengths` (n,) words, laid end to end as `ids`: positions in `used`.

    `used` are the positions in `vocabulary` of their words, in the order of their `keys`.
    """

    vocabulary: pa.Array
    used: Ints
    keys: Ints
    ids: Ints
    lengths: Ints

    @classmethod
    def of(cls, documents: Documents, rows: Ints | slice = slice(None)) -> Self:
        """The openings of `documents`, or of its `rows`, with only the words that they use."""
        ids, lengths = _cut(documents, rows)
        used, ids = documents.in_use(ids)
        return cls(documents.words, used, documents.keys.take(used), ids, lengths)

    def words(self, which: Mask | slice = slice(None)) -> list[str]:
        """The words in use, or some of them."""
        return self.vocabulary.take(arrow_of(self.used[which])).to_pylist()

    def tally(self, kinds: Ints | Mask, n_kinds: int) -> Ints:
        """(n, n_kinds) how many words of each kind an article has, from `kinds` (n_words,)."""
        cells = np.repeat(np.arange(len(self.lengths)) * n_kinds, self.lengths)
        cells += kinds.take(self.ids)
        return np.bincount(cells, minlength=len(self.lengths) * n_kinds).reshape(-1, n_kinds)

    def counts(self, length: int = MAX_WORDS) -> csr_array:
        """(n, n_words) damped counts of the first `length` words. Early ones weigh most."""
        lengths = np.minimum(self.lengths, length)
        places = ranges(np.zeros_like(lengths), lengths)
        ids = self.ids[places + np.repeat(offsets_of(self.lengths)[:-1], lengths)]
        weights = _HALFWAY_WORD / (_HALFWAY_WORD + places)
        counts = csr_array((weights, ids, offsets_of(lengths)), (len(lengths), len(self.used)))
        counts = counts.tocsc().tocsr()  # a counting sort, which brings repeats together
        counts.sum_duplicates()
        np.sqrt(counts.data, out=counts.data)
        return counts


def unit_tfidf(counts: csr_array, frequencies: Ints, n_rows: int) -> csr_array:
    """TF-IDF rows of unit length, for words that `frequencies` (n_words,) of `n_rows` rows have."""
    values = counts.data * (1 + np.log((n_rows + 1) / (frequencies + 1.0)))[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    return with_values(counts, values / np.sqrt(np.bincount(rows, values**2))[rows])


def openings_only(documents: Documents) -> Documents:
    """As much of `documents` as `Openings` reads."""
    ids, lengths = _cut(documents, slice(None))
    return Documents(documents.words, documents.terms, ids, offsets_of(lengths))


def _cut(documents: Documents, rows: Ints | slice) -> tuple[Ints, Ints]:
    bounds = documents.article_offsets
    lengths = np.minimum(bounds[1:][rows] - bounds[:-1][rows], MAX_WORDS)
    return take_runs(documents.ids, bounds[:-1][rows], lengths), lengths
