"""Ragged arrays: runs of unequal length in one flat array, bounded by `offsets` (n_runs + 1,)."""

from itertools import pairwise

import numpy as np

from tarazu.arrays import Ints, Mask


def offsets_of(lengths: Ints | Mask) -> Ints:
    """The bounds of runs of these lengths, laid end to end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def shards(offsets: Ints, size: int) -> list[slice]:
    """Cut the runs between `offsets` into one or more slices, each holding about `size` items."""
    firsts = np.unique(np.searchsorted(offsets[:-1], np.arange(0, max(offsets[-1], 1), size)))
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
