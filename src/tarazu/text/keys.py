"""Hashes of words and of their letter n-grams. Saved models hold them, so they never change."""

from hashlib import shake_128

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.ragged import offsets_of, ranges
from tarazu.strings import bytes_of

GRAM_SIZES = (3, 4, 5)
# Each has its own multiplier, so two strings this short share a key with a chance under 2⁻⁵⁵.
HASHED_PLACES = 128
_SIZES, _PAST_THE_END = np.array(GRAM_SIZES), np.zeros(GRAM_SIZES[-1], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_BY_PLACE = np.frombuffer(shake_128(b"tarazu").digest(8 * HASHED_PLACES), "<u8")


def combine_keys(first: Ints, second: Ints) -> Ints:
    """The uint64 keys of each of `first` followed by each of `second`."""
    mixed = first * _ODD
    mixed ^= mixed >> 29
    mixed += second
    mixed *= _ODD
    mixed ^= mixed >> 32
    return mixed


def string_keys(strings: pa.Array) -> Ints:
    """One key for each of some large_string `strings`. The empty string's is 0."""
    letters, bounds = _padded_letters(strings)
    lengths = bounds[1:] - bounds[:-1]
    places = ranges(0, lengths).view(np.uint64)
    return np.add.reduceat(combine_keys(letters, places), bounds[:-1]) * (lengths > 2)


def byte_keys(strings: pa.Array) -> Ints:
    """One key for each string, by multilinear hashing of its bytes. The empty string's is 0."""
    data, offsets = bytes_of(strings)
    lengths = offsets[1:] - offsets[:-1]
    places = offsets[:-1].astype(np.uint8).repeat(lengths)
    np.subtract(np.arange(len(data), dtype=np.uint32), places, out=places, casting="unsafe")
    sums = np.zeros(len(data) + 1, np.uint64)
    _BY_PLACE.take(places, mode="wrap", out=sums[1:])
    sums[1:] *= data + 1  # UTF-8 has no byte 255
    sums = sums.cumsum(out=sums).take(offsets)
    return sums[1:] - sums[:-1]


def gram_keys(strings: pa.Array) -> tuple[Ints, Ints]:
    """The keys of each string's letter n-grams, and the bounds of each string's run of them."""
    letters, bounds = _padded_letters(strings)
    count, lengths = len(letters), bounds[1:] - bounds[:-1]
    letters = np.concatenate([letters, _PAST_THE_END])
    keys, grams = np.empty((count, len(_SIZES)), np.uint64), letters[:count]
    for size in range(2, GRAM_SIZES[-1] + 1):
        grams = combine_keys(grams, letters[size - 1 : size - 1 + count])
        if size in GRAM_SIZES:
            keys[:, GRAM_SIZES.index(size)] = grams
    room = bounds[1:].repeat(lengths) - np.arange(count)
    per_string = np.maximum(lengths[:, None] - (_SIZES - 1), 0).sum(axis=1)
    return keys[room[:, None] >= _SIZES], offsets_of(per_string)


def _padded_letters(strings: pa.Array) -> tuple[Ints, Ints]:
    """Code points, with a space on either side of each string to mark its edges, and bounds."""
    words = strings.to_pylist()
    letters = np.frombuffer("  ".join(["", *words, ""]).encode("utf-32-le"), np.uint32)[1:-1]
    return letters.astype(np.uint64), offsets_of(np.fromiter(map(len, words), int, len(words)) + 2)
