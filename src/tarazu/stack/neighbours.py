"""Soft nearest neighbours: training articles vote, weighted by a softmax of their cosines."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints
from tarazu.stack.labels import FoldedLabels

MAX_POINTS = 8192
# A neighbour whose cosine is higher by the inverse of this counts e times as much.
INVERSE_TEMPERATURE = 15
BLOCK_ROWS = 512
# Unit vectors are rounded to whole multiples of 1/GRID. Their products then sum exactly in
# float32, so BLAS gives a row the same cosines in any batch.
GRID = 2048


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Training articles as directions, with their classes.

    Attributes:
        points: (m, n_dimensions) int16 directions, on the grid.
        one_hot: (K, m) one-hot classes.
    """

    points: Ints
    one_hot: csr_array
    inverse_temperature: float = 10  # as in formats 1 and 2

    @classmethod
    def fit(cls, directions: Floats, labels: FoldedLabels) -> tuple[Self, Floats]:
        """Keep unit vectors (n, d). Also return each row's scores (n, K) without its own group."""
        rows = labels.sample(np.arange(len(directions)), MAX_POINTS)
        points = np.rint(directions[rows] * GRID).astype(np.int16)
        fitted = cls(points, csr_array(labels.targets()[rows].T), INVERSE_TEMPERATURE)
        return fitted, fitted.scores(directions, groups=(labels.groups, labels.groups[rows]))

    def scores(self, directions: Floats, groups: tuple[Ints, Ints] | None = None) -> Floats:
        """Each class's share of the vote (n, K), for unit vectors (n, d).

        `groups` gives those of the rows and of the points. No point votes on its own group.
        """
        points = self.points.astype(np.float32)
        votes = np.empty((len(directions), self.one_hot.shape[0]), np.float32)
        for start in range(0, len(directions), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            products = points @ np.rint(directions[block] * GRID).T
            weights = np.exp(products * (self.inverse_temperature / GRID**2))
            if groups:
                weights *= groups[1][:, None] != groups[0][block]
            votes[block] = (self.one_hot @ weights).T
        return votes / votes.sum(axis=1, keepdims=True).clip(min=1e-30)
