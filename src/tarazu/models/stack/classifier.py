"""Fitting the default model."""

from typing import Self

import numpy as np

from tarazu.models.stack.head import StackHead, features, unit_rows
from tarazu.models.stack.keys import gram_keys
from tarazu.runtime.arrays import Ints
from tarazu.text.documents import Documents


class Stack:
    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, documents: Documents, y: Ints, groups: Ints | None = None) -> Self:
        keys = np.union1d(
            gram_keys(documents.words.take(np.unique(documents.ids)))[0], np.zeros(1, np.uint64)
        )
        rows = features(documents, keys)
        idf = np.log((1 + len(y)) / (1 + np.bincount(rows.indices, minlength=len(keys)))) + 1
        rows = unit_rows(rows, idf)
        targets = np.eye(y.max() + 1)[y]
        inverse = np.linalg.inv((rows @ rows.T).toarray() + np.eye(len(y)))
        dual = inverse @ targets
        held_out = targets - dual / np.diag(inverse)[:, None]

        def log_probabilities(scale: float) -> np.ndarray:
            return scale * held_out - np.logaddexp.reduce(scale * held_out, 1, keepdims=True)

        scale = max(np.geomspace(1, 20, 30), key=lambda s: (log_probabilities(s) * targets).sum())
        self.held_out_probabilities_ = np.exp(log_probabilities(scale))
        self.head_ = StackHead(keys, idf, scale * (rows.T @ dual))
        return self
