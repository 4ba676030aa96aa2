"""Exact and near-duplicate articles, found in near-linear time.

An article is the set of its adjacent word pairs. Two are near-duplicates when those sets have a
Jaccard similarity of at least `similarity`, or when they open alike and one holds nearly all of the
other. Boilerplate is left out first. MinHash with locality-sensitive hashing, and the openings,
propose candidates, and the exact sets decide.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, Mask
from tarazu.corpus.identity import content_hashes, scramble
from tarazu.parallel import run_jobs
from tarazu.ragged import offsets_of, ranges, select, shards, starts_a_run

BANDS, BAND_WIDTH = 24, 3
# Two standard deviations of a signature's estimate of the similarity.
ESTIMATE_MARGIN = 0.12
# A shortened reprint shares this many opening pairs with its source, and this much of itself.
OPENING, CONTAINED = 20, 0.9
# A pair in this share of the texts is common: a footer, a turn of phrase or a reprinted story.
COMMON_SHARE, COMMON_TEXTS, TEXTS_SAMPLED = 0.05, 10, 1000
# A lead is shorter than this many pairs, or than this share of the common text that it tops,
LEAD_PAIRS, LEAD_SHARE = 35, 1 / 4
# and also shorter than this share of a typical article, unless it is this small a share of its own.
LEAD_TO_ARTICLE, TINY_LEAD_SHARE = 0.9, 1 / 12
# Boilerplate is at least this common among full articles, relative to how common it is overall.
BOILERPLATE_LIFT = 1 / 4
# Fewer texts, or fewer pairs of a text, are too little to go by.
FEW = 5
SHARD_WORDS = 250_000
_FILTER_BITS = 22
_MULTIPLIERS = scramble(np.arange(1, BANDS * BAND_WIDTH + 1, dtype=np.uint64)).astype(np.uint32) | 1


@dataclass(frozen=True)
class HashedTexts:
    """Texts as word hashes, which do not depend on the other texts as word ids do."""

    word_hashes: Ints
    ids: Ints
    offsets: Ints

    @classmethod
    def of(cls, words: pa.Array, ids: Ints, offsets: Ints) -> Self:
        """From distinct `words`, the `ids` of the texts' words, and the texts' bounds (n + 1,)."""
        return cls(content_hashes(word.encode() for word in words.to_pylist()), ids, offsets)

    def hashes(self) -> Ints:
        """A uint64 hash (n,) of each text's words."""
        texts = np.split(self.ids, self.offsets[1:])[:-1]
        return content_hashes(self.word_hashes[ids].data for ids in texts)

    def words(self, rows: Ints) -> tuple[Ints, Ints]:
        """These texts' word hashes as uint32, end to end, and their bounds."""
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        ids = self.ids[ranges(self.offsets[rows], lengths)]
        return self.word_hashes[ids].astype(np.uint32), offsets_of(lengths)


def duplicate_groups(words: pa.Array, ids: Ints, offsets: Ints, similarity: float = 0.5) -> Ints:
    """A group number (n,) for each text, shared by duplicates and by chains of them.

    `words`, `ids` and `offsets` (n + 1,) are as `split_words` gives them.
    """
    return group_texts(HashedTexts.of(words, ids, offsets), similarity)[0]


def group_texts(texts: HashedTexts, similarity: float) -> tuple[Ints, Ints, Ints]:
    """As `duplicate_groups`, with the signatures and the boilerplate of `sketch_texts` after."""
    # Sorting the distinct texts by hash makes the result independent of the rows' order.
    _, distinct, copy_of = np.unique(texts.hashes(), return_index=True, return_inverse=True)
    boilerplate = _boilerplate(*texts.words(distinct[:TEXTS_SAMPLED]))
    sets, signatures, openings = sketch_texts(texts, distinct, boilerplate)
    parents = list(range(len(distinct)))  # union-find, with path halving

    def find(text: int) -> int:
        while parents[text] != text:
            parents[text] = text = parents[parents[text]]
        return text

    for first, second in _candidates(signatures, openings, similarity - ESTIMATE_MARGIN).tolist():
        low, high = sorted((find(first), find(second)))
        same_opening = openings[first] == openings[second] and similarity < 1
        if low != high and _alike(sets[first], sets[second], similarity, same_opening):
            parents[high] = low
    groups = np.unique([find(text) for text in copy_of.tolist()], return_inverse=True)[1]
    return groups, signatures[copy_of], boilerplate


def sketch_texts(
    texts: HashedTexts, rows: Ints, boilerplate: Ints
) -> tuple[list[Ints], Ints, Ints]:
    """For each of `rows`: its set of pairs, its MinHash signature, and a hash of its opening.

    `boilerplate` holds the top bits of the pairs to leave out.
    """
    is_boilerplate = np.zeros(2**_FILTER_BITS, bool)
    is_boilerplate[boilerplate] = True
    bounds = offsets_of(np.diff(texts.offsets)[rows])
    jobs = [texts.words(rows[shard]) for shard in shards(bounds, SHARD_WORDS)]
    sketches = run_jobs(partial(_sketch, is_boilerplate), jobs, "Finding duplicates")
    signatures, openings = (np.concatenate([parts[at] for parts in sketches]) for at in (1, 2))
    return [pairs for sets, _, _ in sketches for pairs in sets], signatures, openings


def band_keys(band: Ints) -> Ints:
    """(n,) a uint64 hash of each row of `band`, which is some columns of n signatures."""
    keys: Ints = np.zeros(len(band), np.uint64)
    for column in band.T:
        keys = scramble(keys ^ column)
    return keys


def _pairs(words: Ints, bounds: Ints) -> Ints:
    """A uint32 hash of each word with the one before it, which at the start of a text is 0."""
    previous = np.empty(len(words) + 1, np.uint64)
    previous[1:] = words
    previous[bounds] = 0
    return scramble(previous[:-1] << 32 | words).astype(np.uint32)


def _sets(pairs: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each text's distinct pairs in order, and their bounds."""
    owners = np.repeat(np.arange(len(bounds) - 1, dtype=np.uint64), np.diff(bounds))
    keys = np.sort(owners << 32 | pairs)
    return select(keys.astype(np.uint32), bounds, starts_a_run(keys))


def _boilerplate(words: Ints, bounds: Ints) -> Ints:
    """The top bits of the common pairs that are no part of a reprinted story.

    Footers and turns of phrase come with full articles. A story comes only with a lead.
    """
    pairs, n_texts = _pairs(words, bounds), len(bounds) - 1
    sets, set_bounds = _sets(pairs, bounds)
    distinct, places, holders = np.unique(sets, return_inverse=True, return_counts=True)
    is_common = holders > max(COMMON_TEXTS, int(COMMON_SHARE * n_texts))
    if not is_common.any():
        return distinct[:0]
    common = np.diff(offsets_of(np.isin(pairs, distinct[is_common]))[bounds])
    is_full = _is_full_article(np.diff(bounds) - common, common)
    if is_full.any():
        share_of_full = np.bincount(places, np.repeat(is_full, np.diff(set_bounds))) / is_full.sum()
        is_boilerplate = share_of_full >= BOILERPLATE_LIFT * holders / n_texts
    else:
        is_boilerplate = holders > n_texts / 2
    is_boilerplate |= holders > n_texts - FEW
    return distinct[is_common & is_boilerplate] >> (32 - _FILTER_BITS)


def _is_full_article(own: Ints, common: Ints) -> Mask:
    """Whether each text is more than a lead, from its numbers of own and of common pairs."""
    mostly_own = own > common
    typical = np.median(own[mostly_own] if mostly_own.any() else own)
    longest_lead = np.maximum(LEAD_PAIRS, LEAD_SHARE * common).clip(max=LEAD_TO_ARTICLE * typical)
    return mostly_own | (own > np.maximum(longest_lead, TINY_LEAD_SHARE * common))


def _sketch(boilerplate: Mask, shard: tuple[Ints, Ints]) -> tuple[list[Ints], Ints, Ints]:
    pairs, bounds = _pairs(*shard), shard[1]
    own = ~boilerplate[pairs >> (32 - _FILTER_BITS)]
    # A text with next to nothing else is one of many copies, and is judged whole.
    own |= np.repeat(np.diff(select(pairs, bounds, own)[1]) < FEW, np.diff(bounds))
    pairs, bounds = select(pairs, bounds, own)
    sums = offsets_of(pairs)
    openings = sums[np.minimum(bounds[:-1] + OPENING, bounds[1:])] - sums[bounds[:-1]]

    pairs, bounds = _sets(pairs, bounds)
    filled = np.flatnonzero(np.diff(bounds))
    signatures = np.zeros((len(openings), len(_MULTIPLIERS)), np.uint32)
    for column, multiplier in enumerate(_MULTIPLIERS):
        signatures[filled, column] = np.minimum.reduceat(pairs * multiplier, bounds[filled])
    return np.split(pairs, bounds[1:])[:-1], signatures, openings


def _candidates(signatures: Ints, openings: Ints, least_estimate: float) -> Ints:
    """(m, 2) texts that open alike, or share a band and enough of their whole signatures."""
    count, found = len(signatures), [_sharing(openings)]
    for band in np.split(signatures, BANDS, axis=1):
        first, second = pairs = _sharing(band_keys(band))
        estimates = (signatures[first] == signatures[second]).mean(axis=1)
        found.append(pairs[:, estimates >= least_estimate])
    first, second = np.hstack(found)
    return np.column_stack(np.divmod(np.unique(first * count + second), max(count, 1)))


def _sharing(keys: Ints) -> Ints:
    """(2, m) each text with the previous and the first that have its key, so m stays linear."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    later = np.flatnonzero(~starts_a_run(keys))
    return order[np.hstack([[later - 1, later], [np.searchsorted(keys, keys[later]), later]])]


def _alike(first: Ints, second: Ints, similarity: float, same_opening: bool) -> bool:
    both = np.sort(np.concatenate([first, second]))
    shared = np.count_nonzero(both[1:] == both[:-1])
    is_reprint = same_opening and shared >= CONTAINED * min(len(first), len(second))
    return bool(is_reprint or shared >= similarity * (len(both) - shared))
