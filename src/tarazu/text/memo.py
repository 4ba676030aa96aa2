"""Results for the strings that training met, so that prediction need not work them out again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, find_sorted
from tarazu.strings import arrow_of, bytes_of, strings_of
from tarazu.text.keys import HASHED_PLACES

# The first that were met are kept, since the commonest turn up early.
MAX_ENTRIES = 1 << 17
# These seldom recur, and may be somebody's phone number or address, with marks between its parts.
_LONG_NUMBER_OR_LATIN = r"(?:[\p{Nd}\p{Latin}].*){5}"
# Words between no-break spaces are one chunk, which may be a whole sentence.
_SEVERAL_WORDS = r"\p{Z}\P{Z}"


class Keyed(NamedTuple):
    """(n,) strings with their `byte_keys`."""

    strings: pa.Array
    keys: Ints


@dataclass(frozen=True, eq=False)
class Memo:
    """Memoizes one function of strings. It never changes a result.

    Attributes:
        keys: (n,) `byte_keys` of the arguments, ascending. That order spells no text.
        values: (n,) the results.
    """

    keys: Ints = field(default_factory=lambda: np.empty(0, np.uint64))
    values: pa.Array = field(default_factory=lambda: strings_of([]))

    @classmethod
    def of(cls, arguments: Keyed, results: pa.Array) -> Self:
        """From `arguments` in the order in which they were met."""
        import pyarrow.compute as pc

        strings, keys = arguments.strings[:MAX_ENTRIES], arguments.keys[:MAX_ENTRIES]
        pattern = f"{_LONG_NUMBER_OR_LATIN}|{_SEVERAL_WORDS}"
        is_private = pc.match_substring_regex(strings, pattern).cast(pa.uint8())
        is_short = np.diff(bytes_of(strings)[1]) <= HASHED_PLACES
        kept = np.flatnonzero(is_short & (np.from_dlpack(is_private) == 0))
        kept = kept[keys[kept].argsort()]
        return cls(keys[kept], results.take(arrow_of(kept)))

    def look_up(self, arguments: Keyed, work: Callable[[pa.Array], pa.Array]) -> pa.Array:
        """`work(arguments.strings)`, where `work` is given only those that are new."""
        known, places = find_sorted(self.keys, arguments.keys)
        found = self.values.take(arrow_of(places))
        if len(known) == len(arguments.keys):
            return found
        sources = np.full(len(arguments.keys), -1)
        sources[known] = np.arange(len(known))
        new = (sources < 0).nonzero()[0]
        sources[new] = np.arange(len(known), len(sources))
        both = pa.concat_arrays([found, work(arguments.strings.take(arrow_of(new)))])
        return both.take(arrow_of(sources))
