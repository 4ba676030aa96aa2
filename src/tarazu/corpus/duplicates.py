"""Exact and near-duplicate articles, found in near-linear time.

An article is the set of its adjacent word pairs. Two are near-duplicates when those sets have a
Jaccard similarity of at least `similarity`, or when they open alike and one holds nearly all of the
other. Boilerplate is left out first. MinHash with locality-sensitive hashing, and the openings,
propose candidates, and the exact sets decide.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, Mask, find_sorted
from tarazu.corpus.identity import content_hashes, scramble
from tarazu.parallel import run_jobs
from tarazu.ragged import offsets_of, select, shards, starts_a_run, take_runs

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
# Under short leads, a passage is a footer only if this share of the texts have it, too many for
# one side of a split, and they agree on their class by less than this kappa.
FOOTER_SHARE, STORY_KAPPA = 1 / 5, 0.1
# Fewer texts, or fewer pairs of a text, are too little to go by.
FEW = 5
SHARD_WORDS = 250_000
_FILTER_BITS = 22
_FILTER_SHIFT = 32 - _FILTER_BITS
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
        return cls(content_hashes(map(str.encode, words.to_pylist())), ids, offsets)

    @cached_property
    def hashes(self) -> Ints:
        """A uint64 hash (n,) of each text's words."""
        spans = pairwise(self.offsets.tolist())
        return content_hashes(self.word_hashes.take(self.ids[a:b]).data for a, b in spans)

    def __getitem__(self, rows: Ints) -> Self:
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        ids = take_runs(self.ids, self.offsets[rows], lengths)
        return replace(self, ids=ids, offsets=offsets_of(lengths))

    def shards(self) -> Iterator[Self]:
        """The texts in order, about SHARD_WORDS words at a time, with no copy of the ids."""
        for rows in shards(self.offsets, SHARD_WORDS):
            bounds = self.offsets[rows.start : rows.stop + 1]
            yield replace(self, ids=self.ids[bounds[0] : bounds[-1]], offsets=bounds - bounds[0])

    def pairs(self) -> Ints:
        """A uint32 hash of each word with the one before it, which at the start of a text is 0."""
        words = self.word_hashes.take(self.ids)
        previous = np.empty(len(words) + 1, np.uint64)
        np.left_shift(words, 32, out=previous[1:])
        previous[self.offsets] = 0
        words &= 0xFFFFFFFF
        words |= previous[:-1]
        return scramble(words).astype(np.uint32)


def group_texts(
    texts: HashedTexts, similarity: float, y: Ints | None = None
) -> tuple[Ints, Ints, Ints]:
    """A group number (n,) for each text, shared by duplicates and by chains of them.

    The signatures and the boilerplate of `sketch_texts` follow it.
    The class codes `y` (n,) tell a footer under one-line items from a story under short leads.
    """
    # Sorting the distinct texts by hash makes the result independent of the rows' order.
    _, distinct, copy_of = np.unique(texts.hashes, return_index=True, return_inverse=True)
    classes = np.zeros(len(distinct), int)
    if y is not None:
        np.maximum.at(classes, copy_of, y)
    boilerplate = _boilerplate(texts[distinct[:TEXTS_SAMPLED]], classes[:TEXTS_SAMPLED])
    signatures, openings = sketch_texts(texts, boilerplate)
    candidates = _candidates(signatures[distinct], openings[distinct], similarity - ESTIMATE_MARGIN)
    # Only the candidates' sets are kept, so they are made again.
    compared = np.unique(candidates)
    sets = dict(
        zip(compared.tolist(), _sets_of(texts, distinct[compared], boilerplate), strict=True)
    )
    openings = openings[distinct]
    parents = list(range(len(distinct)))  # union-find, with path halving

    def find(text: int) -> int:
        while parents[text] != text:
            parents[text] = text = parents[parents[text]]
        return text

    for first, second in candidates.tolist():
        low, high = sorted((find(first), find(second)))
        same_opening = openings[first] == openings[second] and similarity < 1
        if low != high and _alike(sets[first], sets[second], similarity, same_opening):
            parents[high] = low
    groups = np.unique([find(text) for text in copy_of.tolist()], return_inverse=True)[1]
    return groups, signatures, boilerplate


def sketch_texts(texts: HashedTexts, boilerplate: Ints) -> tuple[Ints, Ints]:
    """Each text's MinHash signature (n, BANDS * BAND_WIDTH), and a hash of its opening (n,).

    `boilerplate` holds the top bits of the pairs to leave out.
    """
    sketch = partial(_sketch, _filter_of(boilerplate))
    signatures, openings = zip(
        *run_jobs(sketch, [*texts.shards()], "Finding duplicates"), strict=True
    )
    return np.concatenate(signatures), np.concatenate(openings)


def band_keys(band: Ints) -> Ints:
    """(n,) a uint64 hash of each row of `band`, which is some columns of n signatures."""
    keys: Ints = np.zeros(len(band), np.uint64)
    for column in band.T:
        keys = scramble(keys ^ column)
    return keys


def _sets(pairs: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each text's distinct pairs in order, and their bounds."""
    keys = np.repeat(np.arange(len(bounds) - 1, dtype=np.uint64) << 32, np.diff(bounds))
    keys |= pairs
    keys.sort()
    return select(keys.astype(np.uint32), bounds, starts_a_run(keys))


def _sets_of(texts: HashedTexts, rows: Ints, boilerplate: Ints) -> Iterator[Ints]:
    """The distinct pairs of each of `rows`, less boilerplate."""
    is_boilerplate = _filter_of(boilerplate)
    for some in shards(offsets_of(np.diff(texts.offsets)[rows]), SHARD_WORDS):
        pairs, bounds = _sets(*_own_pairs(texts[rows[some]], is_boilerplate))
        yield from np.split(pairs, bounds[1:])[:-1]


def _filter_of(top_bits: Ints) -> Mask:
    is_set = np.zeros(2**_FILTER_BITS, bool)
    is_set[top_bits] = True
    return is_set


def _boilerplate(texts: HashedTexts, y: Ints) -> Ints:
    """The top bits of the common pairs that are no part of a reprinted story.

    Footers and turns of phrase come with full articles. A story comes only with a lead, and
    mostly in one of the classes `y` (n,).
    """
    pairs, bounds, n_texts = texts.pairs(), texts.offsets, len(texts.offsets) - 1
    enough = max(COMMON_TEXTS, int(COMMON_SHARE * n_texts))
    # Counting by a few bits rules out most pairs, and spares sorting them.
    bins = pairs >> 14
    places = np.flatnonzero((np.bincount(bins) > enough).take(bins))
    pairs, kept_bounds = pairs.take(places), places.searchsorted(bounds)
    sets, set_bounds = _sets(pairs, kept_bounds)
    distinct, holders = np.unique(sets, return_counts=True)
    is_common = holders > enough
    common, holders = distinct[is_common], holders[is_common]
    if not len(common):
        return common
    n_common = np.diff(find_sorted(common, pairs)[0].searchsorted(kept_bounds))
    is_full = _is_full_article(np.diff(bounds) - n_common, n_common)
    if is_full.any():
        in_leads = np.sort(sets[np.repeat(~is_full, np.diff(set_bounds))])
        leads = np.searchsorted(in_leads, common, "right") - np.searchsorted(in_leads, common)
        is_boilerplate = (holders - leads) / is_full.sum() >= BOILERPLATE_LIFT * holders / n_texts
    else:
        is_boilerplate = holders > n_texts / 2
    is_boilerplate |= holders > n_texts - FEW
    if (is_open := ~is_boilerplate & (holders >= FOOTER_SHARE * n_texts)).any():
        is_boilerplate[is_open] = _in_any_class(common[is_open], sets, set_bounds, y)
    return common[is_boilerplate] >> _FILTER_SHIFT


def _in_any_class(pairs: Ints, sets: Ints, bounds: Ints, y: Ints) -> Mask:
    """Whether the texts that hold each of the sorted `pairs` share a class hardly more than others.

    Such a pair says nothing of the label, so it leaks none across a split.
    """
    places = np.flatnonzero(np.isin(sets, pairs))
    holder_classes = y[np.searchsorted(bounds, places, "right") - 1]
    inside = np.zeros((len(pairs), y.max() + 1))
    np.add.at(inside, (np.searchsorted(pairs, sets[places]), holder_classes), 1)
    # The probability that two of the texts have one class.
    agreement, chance = (
        (counts * (counts - 1)).sum(1) / (counts.sum(1) * (counts.sum(1) - 1))
        for counts in (inside, np.bincount(y) - inside)
    )
    return agreement - chance < STORY_KAPPA * (1 - chance)


def _is_full_article(own: Ints, common: Ints) -> Mask:
    """Whether each text is more than a lead, from its numbers of own and of common pairs."""
    mostly_own = own > common
    typical = np.median(own[mostly_own] if mostly_own.any() else own)
    longest_lead = np.maximum(LEAD_PAIRS, LEAD_SHARE * common).clip(max=LEAD_TO_ARTICLE * typical)
    return mostly_own | (own > np.maximum(longest_lead, TINY_LEAD_SHARE * common))


def _own_pairs(texts: HashedTexts, is_boilerplate: Mask) -> tuple[Ints, Ints]:
    """Each text's pairs that are no boilerplate, in reading order, and their bounds."""
    pairs, bounds = texts.pairs(), texts.offsets
    own = ~is_boilerplate.take(pairs >> _FILTER_SHIFT)
    own_pairs, own_bounds = select(pairs, bounds, own)
    # A text with next to nothing else is one of many copies, and is judged whole.
    if (is_bare := np.diff(own_bounds) < FEW).any():
        return select(pairs, bounds, own | np.repeat(is_bare, np.diff(bounds)))
    return own_pairs, own_bounds


def _sketch(is_boilerplate: Mask, texts: HashedTexts) -> tuple[Ints, Ints]:
    pairs, bounds = _own_pairs(texts, is_boilerplate)
    lengths = np.diff(bounds).clip(max=OPENING)
    openings = np.diff(offsets_of(take_runs(pairs, bounds[:-1], lengths))[offsets_of(lengths)])

    filled, permuted = np.flatnonzero(lengths), np.empty_like(pairs)
    starts = bounds[filled]
    signatures = np.zeros((len(lengths), len(_MULTIPLIERS)), np.uint32)
    minima = [np.minimum.reduceat(np.multiply(pairs, m, permuted), starts) for m in _MULTIPLIERS]
    signatures[filled] = np.transpose(minima)
    return signatures, openings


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
