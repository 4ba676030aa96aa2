"""Ragged arrays: runs of unequal length in one flat array, bounded by `offsets` (n_runs + 1,)."""

from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from tarazu.arrays import Ints, Mask

_BLOCK_ITEMS = 1 << 17


def offsets_of(lengths: Ints | Mask) -> Ints:
    """The bounds of runs of these lengths, laid end to end."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    places = (starts - offsets[:-1]).repeat(lengths)
    places += np.arange(offsets[-1])
    return places


def take_runs(
    values: np.ndarray, starts: Ints, lengths: Ints, dtype: DTypeLike | None = None
) -> np.ndarray:
    """`values[ranges(starts, lengths)]` as `dtype`, without an index as long as the result."""
    offsets = offsets_of(lengths)
    taken = np.empty(offsets[-1], dtype or values.dtype)
    for runs in shards(offsets, _BLOCK_ITEMS):
        places = ranges(starts[runs], lengths[runs])
        taken[offsets[runs.start] : offsets[runs.stop]] = values.take(places)
    return taken


def blocks_of(length: int) -> list[slice]:
    """Slices over `length` items, small enough that a copy of one costs no memory to speak of."""
    return [slice(start, start + _BLOCK_ITEMS) for start in range(0, length, _BLOCK_ITEMS)]


def insert(values: np.ndarray, places: Ints, new: Ints | int) -> np.ndarray:
    """`np.insert` for ascending `places`, without the checks that outweigh one article's work."""
    places = places + np.arange(len(places))
    result = np.empty(len(values) + len(places), values.dtype)
    is_old = np.ones(len(result), bool)
    is_old[places] = False
    result[is_old], result[places] = values, new
    return result


def renumber(ids: Ints, new_ids: Ints) -> Ints:
    """`new_ids[ids]` in place, a block at a time: `take` would copy them all as 64-bit indices."""
    for block in blocks_of(len(ids)):
        ids[block] = new_ids.take(ids[block])
    return ids


def shards(offsets: Ints, size: int) -> list[slice]:
    """Cut the runs between `offsets` into one or more slices, each holding about `size` items."""
    if offsets[-1] <= size:
        return [slice(0, len(offsets) - 1)]
    firsts = np.unique(np.searchsorted(offsets[:-1], np.arange(0, offsets[-1], size)))
    n_runs = len(offsets) - 1
    return [slice(*ends) for ends in pairwise([0, *firsts[1:][firsts[1:] < n_runs], n_runs])]


def select(ids: Ints, offsets: Ints, keep: Mask) -> tuple[Ints, Ints]:
    """The ids where `keep` is true, and the new bounds of their runs."""
    return ids[keep], offsets - np.searchsorted(np.flatnonzero(~keep), offsets)


def starts_a_run(ordered: Ints) -> Mask:
    """Whether each value differs from the one before it."""
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first
