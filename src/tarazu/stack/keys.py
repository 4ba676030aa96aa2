"""Words, pairs and letter n-grams as hashed keys, so that a vocabulary is one sorted array.

Saved models hold these keys, so the functions here are part of the file format.
"""

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.ragged import offsets_of, ranges, starts_a_run

GRAM_SIZES = (3, 4, 5)
_ODD = np.uint64(0x9E3779B97F4A7C15)


def chain(first: Ints, second: Ints) -> Ints:
    """The key of one key followed by another."""
    mixed = first * _ODD
    mixed ^= mixed >> 29
    mixed += second
    mixed *= _ODD
    mixed ^= mixed >> 32
    return mixed


def string_keys(strings: pa.Array) -> Ints:
    """One key per string. The empty string's is 0."""
    letters, bounds = _padded_letters(strings)
    lengths = np.diff(bounds)
    places = ranges(np.zeros_like(lengths), lengths).astype(np.uint64)
    return np.add.reduceat(chain(letters, places), bounds[:-1]) * (lengths > 2)


def gram_keys(strings: pa.Array) -> tuple[Ints, Ints]:
    """The keys of each string's letter n-grams, and the bounds of each string's run of them."""
    letters, bounds = _padded_letters(strings)
    starting_here = [letters]
    for shift in range(1, max(GRAM_SIZES)):
        starting_here.append(chain(starting_here[-1], np.roll(letters, -shift)))
    room = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(letters))
    fits = room[:, None] >= GRAM_SIZES
    keys = np.column_stack([starting_here[size - 1] for size in GRAM_SIZES])
    return keys[fits], offsets_of(np.searchsorted(GRAM_SIZES, room, "right"))[bounds]


def distinct_keys(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct upper halves of `keys`, ascending, and each key's position among them.

    With 32 bits, under one unknown feature in 10,000 passes for a known one. The freed bits carry
    each key's place through a plain sort, which is several times quicker than an argsort.
    """
    packed = keys >> 32 << 32
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    halves = (packed >> 32).astype(np.uint32)
    is_first = starts_a_run(halves)
    positions = np.empty(len(keys), np.int32)
    positions[packed.astype(np.uint32)] = np.cumsum(is_first, dtype=np.int32) - 1
    return halves[is_first], positions


def _padded_letters(strings: pa.Array) -> tuple[Ints, Ints]:
    """Code points, with a space on either side of each string to mark its edges, and bounds."""
    items = strings.to_pylist()
    text = f" {'  '.join(items)} " if items else ""
    lengths = np.fromiter(map(len, items), np.int64, len(items)) + 2
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64), offsets_of(lengths)
