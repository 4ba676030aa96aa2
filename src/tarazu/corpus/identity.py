"""Row ids that depend on a row's content, never on its label or position."""

from collections.abc import Buffer, Iterable
from hashlib import blake2b

import numpy as np

from tarazu.arrays import Ints


def content_hashes(contents: Iterable[Buffer]) -> Ints:
    """One uint64 for each, the same on every machine."""
    digests = b"".join(blake2b(content, digest_size=8).digest() for content in contents)
    return np.frombuffer(digests, "<u8")


def scramble(values: Ints) -> Ints:
    """Spread uint64 values evenly, one to one (the finaliser of SplitMix64)."""
    values = values ^ (values >> 30)
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> 27
    values *= np.uint64(0x94D049BB133111EB)
    values ^= values >> 31
    return values


def order_and_ids(hashes: Ints, y: Ints, *ties: Ints) -> tuple[Ints, Ints]:
    """An order of the rows that ignores the file's, and each row's id in that order.

    Copies of one content take consecutive ids, in the order of `y` and then of `ties`.
    """
    order = np.lexsort((*ties, y, hashes))
    hashes = hashes[order]
    copies_before = np.arange(len(hashes)) - np.searchsorted(hashes, hashes)
    return order, hashes + copies_before.astype(np.uint64)


def first_copies(ids: Ints) -> Ints:
    """(n,) the position of each row's first exact copy, for `ids` (n,) from `order_and_ids`."""
    is_first = np.append(True, np.diff(ids) != 1)
    return np.flatnonzero(is_first)[is_first.cumsum() - 1]


def spell_ids(ids: Ints) -> list[str]:
    """Each of the uint64 `ids` (n,) as 16 hexadecimal digits."""
    return [f"{row_id:016x}" for row_id in ids.tolist()]
