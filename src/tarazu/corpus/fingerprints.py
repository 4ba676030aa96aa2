"""What a model keeps to recognise its training articles: b-bit MinHash (Li and König, 2010).

The signatures are those that the search for duplicates has made already, cut to one byte a value.
A headline shares too little with its article for those, so hashes of the first words are kept too.
Neither holds text. Model files store both, so the hashing here and there is part of the format.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tarazu.arrays import Ints, Mask
from tarazu.corpus.duplicates import BAND_WIDTH, COMMON_TEXTS, HashedTexts, band_keys, sketch_texts
from tarazu.corpus.identity import scramble

BYTES_PER_TEXT = 48
# In words. The longest of them that fits a short text covers over two thirds of it, and the
# very shortest texts must match whole, since many headlines open with the same few words.
PREFIX_LENGTHS = (4, 5, 6, 9, 13, 19, 28, 42)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A few bytes for each text, from which its copies and near-duplicates are recognised.

    Attributes:
        signatures: (n, BYTES_PER_TEXT) uint8.
        boilerplate: The hashes of the word pairs that were left out, as `sketch_texts` takes them.
        similarity: The Jaccard similarity from which two texts are duplicates.
        prefixes: (n, len(PREFIX_LENGTHS)) as `_prefix_hashes` gives them. None in format 3, and
            where only exact copies are duplicates.
    """

    signatures: Ints
    boilerplate: Ints
    similarity: float
    prefixes: Ints | None = None

    @classmethod
    def of(cls, texts: HashedTexts, minhashes: Ints, boilerplate: Ints, similarity: float) -> Self:
        """From n `texts` and their whole MinHash signatures, (n, BYTES_PER_TEXT or more) uint32."""
        prefixes = _prefix_hashes(texts) if similarity < 1 else None
        return cls(_one_byte_each(minhashes), boilerplate, similarity, prefixes)

    def __getitem__(self, rows: Ints) -> Self:
        prefixes = None if self.prefixes is None else self.prefixes[rows]
        return replace(self, signatures=self.signatures[rows], prefixes=prefixes)

    def recognise(self, texts: HashedTexts) -> Mask:
        """(m,) whether each of `texts` is a duplicate of one on record, or shares its headline."""
        known, asked = self.signatures, _one_byte_each(sketch_texts(texts, self.boilerplate)[0])
        found = np.zeros(len(asked), bool)
        bands = [slice(at, at + BAND_WIDTH) for at in range(0, BYTES_PER_TEXT, BAND_WIDTH)]
        # The whole signature is a band too, so that an exact copy is found in any crowd.
        for band in [slice(None), *bands]:
            keys, wanted = band_keys(known[:, band]), band_keys(asked[:, band])
            order = np.argsort(keys, kind="stable")
            first, end = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
            open_ = np.flatnonzero((first < end) & ~found)
            for candidates in (order[first[open_]], order[end[open_] - 1]):
                found[open_] |= (known[candidates] == asked[open_]).mean(axis=1) >= self.similarity
        if self.prefixes is not None:
            found |= _share_a_headline(self.prefixes, _prefix_hashes(texts))
        return found


def _prefix_hashes(texts: HashedTexts) -> Ints:
    """(n, len(PREFIX_LENGTHS)) a uint32 hash of that many first words, or 0 if a text has fewer."""
    starts, lengths = texts.offsets[:-1], np.diff(texts.offsets)
    hashes = np.zeros((len(starts), len(PREFIX_LENGTHS)), np.uint32)
    state: Ints = np.zeros(len(starts), np.uint64)
    for place in range(min(PREFIX_LENGTHS[-1], int(lengths.max(initial=0)))):
        words = texts.word_hashes.take(texts.ids.take(starts + place, mode="clip"))
        state = scramble(state ^ words)
        if place + 1 in PREFIX_LENGTHS:
            hashes[:, PREFIX_LENGTHS.index(place + 1)] = state * (place < lengths)
    return hashes


def _share_a_headline(known: Ints, asked: Ints) -> Mask:
    """(m,) whether a known text opens like each asked one, for most of the shorter of the two."""
    found = np.zeros(len(asked), bool)
    for at in range(len(PREFIX_LENGTHS) - 1):
        ours, theirs = _distinctive(known[:, at]), _distinctive(asked[:, at])
        found |= (asked[:, at + 1] == 0) & np.isin(asked[:, at], ours)
        found |= np.isin(asked[:, at], np.intersect1d(known[known[:, at + 1] == 0, at], theirs))
    return found


def _distinctive(prefixes: Ints) -> Ints:
    """Those that few texts have. The others are formulas, such as an agency's dateline."""
    distinct, counts = np.unique(prefixes[prefixes != 0], return_counts=True)
    return distinct[counts <= COMMON_TEXTS]


def _one_byte_each(minhashes: Ints) -> Ints:
    # Scrambled first: a minimum's high bits are small, and its low bits repeat across columns.
    columns = minhashes.T[:BYTES_PER_TEXT]
    return np.column_stack([scramble(c.astype(np.uint64)).astype(np.uint8) for c in columns])
