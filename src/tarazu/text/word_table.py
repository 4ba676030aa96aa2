"""A large mapping between strings that is ready to use as soon as it is read from a file."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import add
from typing import Any, Self
from zlib import crc32

import numpy as np

from tarazu.arrays import Ints
from tarazu.ragged import offsets_of

_ENTRIES_PER_BUCKET = 12


@dataclass(frozen=True, eq=False)
class WordTable:
    """A hash table laid flat. Neither words nor values may hold a tab or a line end.

    Attributes:
        entries: uint8. Each is a line end, the word, a tab and the value, in UTF-8. One more line
            end follows the last.
        buckets: Bounds in `entries`. An entry's bucket is the CRC-32 of all but its value,
            modulo the number of buckets.
    """

    entries: Ints
    buckets: Ints

    @classmethod
    def of(cls, values: Mapping[str, str]) -> Self:
        """The table of each word in `values` and its value."""
        n_buckets = len(values) // _ENTRIES_PER_BUCKET + 1
        heads = [f"\n{word}\t".encode() for word in values]
        lines = list(map(add, heads, map(str.encode, values.values())))
        buckets = np.fromiter(map(crc32, heads), np.int64, len(heads)) % n_buckets
        order = np.argsort(buckets, kind="stable").tolist()
        entries = np.frombuffer(b"".join([*map(lines.__getitem__, order), b"\n"]), np.uint8)
        sizes = np.bincount(buckets, np.fromiter(map(len, lines), float), n_buckets)
        table = cls(entries, offsets_of(sizes.astype(int)).astype(np.int32))
        # A dict is slow to load but quicker to ask, and here one is at hand.
        vars(table)["get"] = values.get
        return table

    def items(self) -> Iterator[tuple[str, str]]:
        """Each word with its value."""
        cells = self.entries.tobytes().decode().replace("\t", "\n").split("\n")[1:-1]
        return zip(cells[::2], cells[1::2], strict=True)

    @cached_property
    def get(self) -> Callable[[str], str | None]:
        """Look up a word's value, or None. A closure, since it runs several times for each word."""
        entries, buckets = self.entries.tobytes(), self.buckets.tolist()
        find, n_buckets = entries.find, len(buckets) - 1

        def get(word: str) -> str | None:
            head = f"\n{word}\t".encode()
            bucket = crc32(head) % n_buckets
            start = find(head, buckets[bucket], buckets[bucket + 1])
            if start < 0:
                return None
            start += len(head)
            return entries[start : find(b"\n", start)].decode()

        return get

    def __getstate__(self) -> dict[str, Any]:
        return {"entries": self.entries, "buckets": self.buckets}
