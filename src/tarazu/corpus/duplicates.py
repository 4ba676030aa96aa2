"""Exact and near-duplicate articles, found in near-linear time.

Two articles are near-duplicates when their sets of adjacent word pairs have a Jaccard similarity
of at least `similarity`. MinHash bands propose candidates, and the exact similarity decides.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from tarazu.rows.identity import content_hashes, scramble
from tarazu.runtime.arrays import Ints
from tarazu.runtime.parallel import run_jobs

# A pair at similarity 0.5 shares a band 96% of the time, and one at 0.7 all but always.
BANDS, BAND_WIDTH = 24, 3
# Two standard deviations of a signature's estimate of the similarity.
ESTIMATE_MARGIN = 0.12
SHARD_WORDS = 250_000
_MULTIPLIERS = scramble(np.arange(1, BANDS * BAND_WIDTH + 1, dtype=np.uint64)).astype(np.uint32) | 1


@dataclass(frozen=True)
class HashedTexts:
    """Texts as word hashes, which do not depend on the other texts as word ids do."""

    word_hashes: Ints
    ids: Ints
    offsets: Ints

    @classmethod
    def of(cls, words: pa.Array, ids: Ints, offsets: Ints) -> "HashedTexts":
        return cls(content_hashes(word.encode() for word in words.to_pylist()), ids, offsets)

    def text(self, row: int) -> Ints:
        return self.word_hashes[self.ids[self.offsets[row] : self.offsets[row + 1]]]

    def hashes(self) -> Ints:
        return content_hashes(self.text(row).data for row in range(len(self.offsets) - 1))


def duplicate_groups(words: pa.Array, ids: Ints, offsets: Ints, similarity: float = 0.5) -> Ints:
    """Number the texts so that duplicates, and chains of them, share a number."""
    return group_texts(HashedTexts.of(words, ids, offsets), similarity)


def group_texts(texts: HashedTexts, similarity: float) -> Ints:
    # Sorting the distinct texts by hash makes the result independent of the rows' order.
    _, distinct, copy_of = np.unique(texts.hashes(), return_index=True, return_inverse=True)
    signatures = _signatures(texts)[distinct]
    leaders = list(range(len(distinct)))

    def leader(text: int) -> int:
        while leaders[text] != text:
            leaders[text] = text = leaders[leaders[text]]
        return text

    for first, second in _candidates(signatures, similarity - ESTIMATE_MARGIN).tolist():
        low, high = sorted((leader(first), leader(second)))
        if low != high and _jaccard(texts, distinct[first], distinct[second]) >= similarity:
            leaders[high] = low
    return np.unique([leader(text) for text in copy_of.tolist()], return_inverse=True)[1]


def _signatures(texts: HashedTexts) -> Ints:
    """(n, BANDS * BAND_WIDTH) smallest pair hashes, under as many permutations."""
    offsets, short_hashes = texts.offsets, texts.word_hashes.astype(np.uint32)
    cuts = np.searchsorted(offsets, np.arange(SHARD_WORDS, offsets[-1], SHARD_WORDS))
    shards = [
        (short_hashes[texts.ids[offsets[start] : offsets[end]]], np.diff(offsets[start : end + 1]))
        for start, end in pairwise([0, *cuts, len(offsets) - 1])
    ]
    return np.concatenate(run_jobs(_sign_shard, shards, "Finding duplicates"))


def _sign_shard(shard: tuple[Ints, Ints]) -> Ints:
    words, lengths = shard
    starts = (np.cumsum(lengths) - lengths)[lengths > 0]
    pairs = scramble(_pairs(words, starts)).astype(np.uint32)
    signatures = np.zeros((len(lengths), len(_MULTIPLIERS)), np.uint32)
    for column, multiplier in enumerate(_MULTIPLIERS):
        signatures[lengths > 0, column] = np.minimum.reduceat(pairs * multiplier, starts)
    return signatures


def _pairs(words: Ints, starts: Ints | slice) -> Ints:
    """Each uint32 word with the one before it, which at the start of a text is 0."""
    previous = np.empty(len(words), np.uint64)
    previous[1:] = words[:-1]
    previous[starts] = 0
    return previous << 32 | words


def _candidates(signatures: Ints, least_estimate: float) -> Ints:
    """(m, 2) pairs that share a band, and whose whole signatures agree well enough.

    Each text meets only its neighbour and the first text of its bucket, so m stays linear in n.
    """
    count, found = len(signatures), []
    for band in np.split(signatures, BANDS, axis=1):
        keys: Ints = np.zeros(count, np.uint64)
        for column in band.T:
            keys = scramble(keys ^ column)
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        later = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        for earlier in (later - 1, np.searchsorted(keys, keys[later])):
            first, second = order[earlier], order[later]
            close = (signatures[first] == signatures[second]).mean(axis=1) >= least_estimate
            found.append(first[close] * count + second[close])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), count))


def _jaccard(texts: HashedTexts, first: int, second: int) -> float:
    def pairs(row: int) -> Ints:
        words = texts.text(row).astype(np.uint32)
        ordered = np.sort(_pairs(words, starts=np.s_[:1]))
        return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])

    both = np.sort(np.concatenate([pairs(first), pairs(second)]))
    shared = np.count_nonzero(both[1:] == both[:-1])
    return shared / (len(both) - shared)
