"""What a model keeps to recognise its training articles: b-bit MinHash (Li and König, 2010).

The signatures are those that the search for duplicates has made already, cut to one byte a value.
They hold no text. Model files store them, so the hashing in duplicates.py is part of the format.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tarazu.arrays import Ints, Mask
from tarazu.corpus.duplicates import BAND_WIDTH, HashedTexts, band_keys, sketch_texts
from tarazu.corpus.identity import scramble

BYTES_PER_TEXT = 48


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A few bytes for each text, from which its copies and near-duplicates are recognised.

    Attributes:
        signatures: (n, BYTES_PER_TEXT) uint8.
        boilerplate: The hashes of the word pairs that were left out, as `sketch_texts` takes them.
        similarity: The Jaccard similarity from which two texts are duplicates.
    """

    signatures: Ints
    boilerplate: Ints
    similarity: float

    @classmethod
    def of(cls, minhashes: Ints, boilerplate: Ints, similarity: float) -> Self:
        """From whole MinHash signatures, (n, at least BYTES_PER_TEXT) uint32."""
        return cls(_one_byte_each(minhashes), boilerplate, similarity)

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, signatures=self.signatures[rows])

    def recognise(self, texts: HashedTexts) -> Mask:
        """(m,) whether each of `texts` is a duplicate of one on record, by estimated similarity."""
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
        return found


def _one_byte_each(minhashes: Ints) -> Ints:
    # Scrambled first: a minimum's high bits are small, and its low bits repeat across columns.
    columns = minhashes.T[:BYTES_PER_TEXT]
    return np.column_stack([scramble(c.astype(np.uint64)).astype(np.uint8) for c in columns])
