"""Words, word pairs and letter n-grams as 64-bit keys, so that a vocabulary is one sorted array."""

import numpy as np
import pyarrow as pa

from tarazu.runtime.arrays import Ints
from tarazu.text.documents import offsets_of, ranges

_ODD = np.uint64(0x9E3779B97F4A7C15)
_EDGE = ord(" ")
SHORTEST_GRAM, LONGEST_GRAM = 2, 5


def chain(first: Ints, second: Ints) -> Ints:
    """The key of one key followed by another. Saved models depend on this very function."""
    mixed = first * _ODD
    mixed ^= mixed >> np.uint64(29)
    mixed += second
    mixed *= _ODD
    return mixed ^ (mixed >> np.uint64(32))


def letters_of(strings: pa.Array) -> tuple[Ints, Ints]:
    """The code points of each string, with a space on either side, and their bounds."""
    items = strings.to_pylist()
    text = f" {'  '.join(items)} " if items else ""
    lengths = np.fromiter(map(len, items), np.int64, len(items)) + 2
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64), offsets_of(lengths)


def string_keys(strings: pa.Array) -> Ints:
    """One key per string. The empty string's is 0."""
    letters, bounds = letters_of(strings)
    lengths = np.diff(bounds)
    places = ranges(np.zeros_like(lengths), lengths).astype(np.uint64)
    keys = np.add.reduceat(chain(letters, places), bounds[:-1])
    return np.where(lengths > 2, keys, np.uint64(0))


def gram_keys(strings: pa.Array) -> tuple[Ints, Ints]:
    """The keys of each string's letter n-grams, edges included, and their bounds."""
    letters, bounds = letters_of(strings)
    room = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(letters))
    sizes = np.arange(SHORTEST_GRAM, LONGEST_GRAM + 1)
    keys = np.empty((len(letters), len(sizes)), np.uint64)
    grams = letters
    for size in range(2, LONGEST_GRAM + 1):
        grams = chain(grams, np.roll(letters, 1 - size))
        if size >= SHORTEST_GRAM:
            keys[:, size - SHORTEST_GRAM] = grams
    fits = room[:, None] >= sizes
    return keys[fits], offsets_of(fits.sum(1))[bounds]
