"""What a tokenizer made of its training text, so that prediction need not work it out again."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, Mask
from tarazu.ragged import offsets_of, take_runs
from tarazu.strings import arrow_of, bytes_of, strings_of
from tarazu.text.keys import HASHED_PLACES, byte_keys
from tarazu.text.word_ids import FIRST_WORD

# Of chunks, and of words. The first that were met are kept, since the commonest turn up early.
MAX_ENTRIES = 1 << 17
# These seldom recur, and may be somebody's phone number or address, with marks between its parts.
_LONG_NUMBER_OR_LATIN = r"(?:[\p{Nd}\p{Latin}].*){5}"
# Words between marks or no-break spaces are one chunk, which may be an address or a sentence.
_MOST_WORDS = 1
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
    def of(cls, spelt: Spelt, folded: pa.Array, analysis: Analysis) -> Self:
        """From every chunk and `folded` word of a corpus, as met, less what may be private."""
        (chunks, ids, offsets), keys = spelt, analysis.keys[:, 0]
        words = _keepable(folded).nonzero()[0]
        words = words.take(keys.take(words).argsort(kind="stable"))
        new_ids = np.full(FIRST_WORD + len(keys), -1, np.int32)
        new_ids[:FIRST_WORD] = np.arange(FIRST_WORD)
        new_ids[FIRST_WORD + words] = FIRST_WORD + np.arange(len(words))

        chunks, offsets = chunks[:MAX_ENTRIES], offsets[: MAX_ENTRIES + 1]
        ids, chunk_keys = new_ids.take(ids[: offsets[-1]]), byte_keys(chunks)
        n_words, n_dropped = (np.diff(offsets_of(m)[offsets]) for m in (ids >= FIRST_WORD, ids < 0))
        kept = (_keepable(chunks) & (n_words <= _MOST_WORDS) & (n_dropped == 0)).nonzero()[0]
        kept = kept.take(chunk_keys.take(kept).argsort())
        lengths = np.diff(offsets).take(kept)
        return cls(
            chunk_keys.take(kept),
            take_runs(ids, offsets.take(kept), lengths),
            offsets_of(lengths).astype(np.int32),
            folded.take(arrow_of(words)),
            *analysis.take(words),
        )


def _keepable(strings: pa.Array) -> Mask:
    import pyarrow.compute as pc

    strings = strings[:MAX_ENTRIES]
    matches = pc.match_substring_regex(strings, _LONG_NUMBER_OR_LATIN)
    is_private = np.from_dlpack(matches.cast(pa.uint8()))
    return (np.diff(bytes_of(strings)[1]) <= HASHED_PLACES) & (is_private == 0)
