"""What a fitted stack keeps, and how it scores articles."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tarazu.models.stack.keys import gram_keys
from tarazu.runtime.arrays import Floats, Ints
from tarazu.runtime.storage import stored
from tarazu.text.documents import Documents


def features(documents: Documents, keys: Ints) -> csr_array:
    shape = (len(documents), len(documents.words))
    ones = np.ones(len(documents.ids), np.float32)
    counts = csr_array((ones, documents.ids.copy(), documents.article_offsets.copy()), shape)
    counts.sum_duplicates()
    grams, bounds = gram_keys(documents.words)
    places = np.searchsorted(keys, grams).clip(max=len(keys) - 1)
    known = (keys[places] == grams).astype(np.float32)
    rows = counts @ csr_array((known, places, bounds), (shape[1], len(keys)))
    rows.data = np.log1p(rows.data)
    return rows


def unit_rows(rows: csr_array, idf: Floats) -> csr_array:
    rows = csr_array(rows * idf)
    return csr_array(rows / np.sqrt((rows * rows).sum(1)).clip(1e-9)[:, None])


@stored("stack")
@dataclass(frozen=True, eq=False)
class StackHead:
    keys: Ints
    idf: Floats
    weights: Floats

    def scores(self, documents: Documents) -> Floats:
        scores = unit_rows(features(documents, self.keys), self.idf) @ self.weights
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
