"""What a tokenizer made of its training text, so that prediction need not work it out again."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, largest
from tarazu.ragged import offsets_of, take_runs
from tarazu.strings import arrow_of, bytes_of, strings_of
from tarazu.text.keys import HASHED_PLACES, byte_keys
from tarazu.text.word_ids import FIRST_WORD

# Of chunks, and of words. The commonest are kept.
MAX_ENTRIES = 1 << 17
# These seldom recur, and may be somebody's phone number or address, with marks between its parts.
_LONG_NUMBER_OR_LATIN = r"(?:[\p{Nd}\p{Latin}].*){5}"
_NO_STRINGS, _BOTH_FORMS = strings_of([]), np.arange(2)


class Spelt(NamedTuple):
    """(n,) chunks, and the ids of their words and marks in runs between `offsets` (n + 1,)."""

    chunks: pa.Array
    ids: Ints
    offsets: Ints


class Analysis(NamedTuple):
    """Words as `Documents` has them.

    Attributes:
        forms: (2n,) each one's standard spelling, and then its token.
        keys: (n, 2) the `byte_keys` of those.
    """

    forms: pa.Array
    keys: Ints

    def take(self, rows: Ints) -> "Analysis":
        """That of the words at `rows`."""
        places = (2 * rows[:, None] + _BOTH_FORMS).ravel()
        return Analysis(self.forms.take(arrow_of(places)), self.keys.take(rows, axis=0))


@dataclass(frozen=True, eq=False)
class Memo:
    """Each known chunk's words, and each known word's analysis. It never changes a result.

    Both are in the order of their keys, which spells no text.

    Attributes:
        chunk_keys: (n_chunks,) their `byte_keys`, ascending.
        chunk_ids: int32 runs of each chunk's words and marks, as `WordIds` numbers them.
        chunk_offsets: (n_chunks + 1,) bounds in `chunk_ids`.
        words: (n_words,) folded and closed up. The first has the id FIRST_WORD.
        forms, keys: Their `Analysis`.
    """

    chunk_keys: Ints = field(default_factory=lambda: np.empty(0, np.uint64))
    chunk_ids: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    chunk_offsets: Ints = field(default_factory=lambda: np.zeros(1, np.int32))
    words: pa.Array = field(default_factory=lambda: _NO_STRINGS)
    forms: pa.Array = field(default_factory=lambda: _NO_STRINGS)
    keys: Ints = field(default_factory=lambda: np.empty((0, 2), np.uint64))

    @classmethod
    def of(cls, spelt: Spelt, folded: pa.Array, analysis: Analysis, uses: Ints) -> Self:
        """From every chunk and `folded` word of a corpus, less what may be private.

        `uses` has how often each id is in the corpus. The order of its rows plays no part.
        """
        (chunks, ids, offsets), keys = spelt, analysis.keys[:, 0]
        words = _commonest(np.lexsort((byte_keys(folded), keys)), uses[FIRST_WORD:], folded)
        new_ids = np.full(len(uses), -1, np.int32)
        new_ids[:FIRST_WORD] = np.arange(FIRST_WORD)
        new_ids[FIRST_WORD + words] = FIRST_WORD + np.arange(len(words))

        n_words, n_dropped, chunk_uses = (
            np.diff(offsets_of(values)[offsets])
            for values in (ids >= FIRST_WORD, new_ids.take(ids) < 0, uses.take(ids))
        )
        # Words between marks or no-break spaces are one chunk: an address, or a sentence.
        whole, chunk_keys = ((n_words <= 1) & (n_dropped == 0)).nonzero()[0], byte_keys(chunks)
        kept = _commonest(whole.take(chunk_keys.take(whole).argsort()), chunk_uses, chunks)
        lengths = np.diff(offsets).take(kept)
        return cls(
            chunk_keys.take(kept),
            new_ids.take(take_runs(ids, offsets.take(kept), lengths)),
            offsets_of(lengths).astype(np.int32),
            folded.take(arrow_of(words)),
            *analysis.take(words),
        )


def _commonest(rows: Ints, uses: Ints, strings: pa.Array) -> Ints:
    """Those of `rows` to keep, in the same order."""
    import pyarrow.compute as pc

    rows = rows[largest(uses.take(rows), MAX_ENTRIES)]
    strings = strings.take(arrow_of(rows))
    is_private = pc.match_substring_regex(strings, _LONG_NUMBER_OR_LATIN).cast(pa.uint8())
    is_short = np.diff(bytes_of(strings)[1]) <= HASHED_PLACES
    return rows[is_short & (np.from_dlpack(is_private) == 0)]
