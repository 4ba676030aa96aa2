"""Results for the strings that training met, so that prediction need not work them out again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, find_sorted
from tarazu.strings import arrow_of, strings_of
from tarazu.text.keys import byte_keys

# The first that were met are kept, since the commonest turn up early.
MAX_ENTRIES = 1 << 17
# These seldom recur, and may be somebody's phone number or address.
_LONG_NUMBER_OR_LATIN = r"[\p{Nd}A-Za-z]{5}"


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
    def of(cls, arguments: pa.Array, results: pa.Array) -> Self:
        """From distinct `arguments`, in the order in which they were met."""
        import pyarrow.compute as pc

        results, keys = results[:MAX_ENTRIES], byte_keys(arguments[:MAX_ENTRIES])
        is_private = pc.match_substring_regex(results, _LONG_NUMBER_OR_LATIN).cast(pa.uint8())
        kept = np.flatnonzero((keys != 0) & (np.from_dlpack(is_private) == 0))
        kept = kept[keys[kept].argsort()]
        return cls(keys[kept], results.take(arrow_of(kept)))

    def look_up(self, arguments: pa.Array, work: Callable[[pa.Array], pa.Array]) -> pa.Array:
        """`work(arguments)`, where `work` is given only those that are new."""
        if not len(self.keys):
            return work(arguments)
        known, places = find_sorted(self.keys, byte_keys(arguments))
        found = self.values.take(arrow_of(places))
        if len(known) == len(arguments):
            return found
        sources = np.full(len(arguments), -1)
        sources[known] = np.arange(len(known))
        new = (sources < 0).nonzero()[0]
        sources[new] = np.arange(len(known), len(arguments))
        both = pa.concat_arrays([found, work(arguments.take(arrow_of(new)))])
        return both.take(arrow_of(sources))
