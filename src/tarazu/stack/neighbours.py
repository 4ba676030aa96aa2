"""A vote among the training articles whose embeddings are nearest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints
from tarazu.stack.labels import FoldedLabels

MOST_VOTERS = 8192
# A voter whose cosine is higher by 0.1 counts e times as much.
SHARPNESS = 10
BLOCK_ROWS = 512
# Unit vectors are rounded to whole multiples of 1/GRID. Their products then sum exactly in
# float32, so BLAS gives a row the same cosines in any batch.
GRID = 2048


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Training articles as directions, with their classes.

    Attributes:
        voters: (m, n_dimensions) int16 directions, on the grid.
        votes: (K, m) one-hot classes.
    """

    voters: Ints
    votes: csr_array

    @classmethod
    def fit(cls, directions: Floats, labels: FoldedLabels) -> tuple[Self, Floats]:
        """Also return each row's shares of the vote with its own group left out."""
        rows = labels.sample(np.arange(len(directions)), MOST_VOTERS)
        voters = np.rint(directions[rows] * GRID).astype(np.int16)
        fitted = cls(voters, csr_array(labels.targets()[rows].T))
        return fitted, fitted.shares(directions, barred=(labels.groups, labels.groups[rows]))

    def shares(self, directions: Floats, barred: tuple[Ints, Ints] | None = None) -> Floats:
        """(n, K) shares of the vote. `barred` gives the groups of the rows and of the voters."""
        voters = self.voters.astype(np.float32)
        tallies = np.empty((len(directions), self.votes.shape[0]), np.float32)
        for start in range(0, len(directions), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            say = np.exp(voters @ np.rint(directions[block] * GRID).T * (SHARPNESS / GRID**2))
            if barred:
                say *= barred[1][:, None] != barred[0][block]
            tallies[block] = (self.votes @ say).T
        return tallies / tallies.sum(axis=1, keepdims=True).clip(min=1e-30)
