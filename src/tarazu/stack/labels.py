"""The training labels, and which rows are held out together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.cross_fit import FOLDS, assign_folds


@dataclass(frozen=True, eq=False)
class FoldedLabels:
    """Class codes, duplicate groups numbered from 0, and folds that keep each group whole."""

    y: Ints
    groups: Ints
    folds: Ints

    @classmethod
    def of(cls, y: Ints, groups: Ints | None, seed: int) -> Self:
        """From class codes `y` (n,) and `groups` (n,). With None, each row is its own group."""
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        return cls(y, groups, assign_folds(y, groups, seed) if groups.any() else groups)

    def __getitem__(self, rows: Ints) -> Self:
        return type(self)(self.y[rows], self.groups[rows], self.folds[rows])

    @property
    def n_classes(self) -> int:
        """K, the number of classes."""
        return int(self.y.max()) + 1

    def targets(self, without_fold: int = FOLDS) -> Floats:
        """(n, K) one-hot rows, all zero in the fold that is left out. Fold FOLDS is empty."""
        targets = np.zeros((len(self.y), self.n_classes), np.float32)
        targets[np.arange(len(self.y)), self.y] = self.folds != without_fold
        return targets

    def calibration_rows(self) -> Ints:
        """The rows that fit the blend: one for each group and class.

        A repeat adds no evidence, and a class with one group cannot be predicted without it.
        """
        rows = np.unique(self.groups * self.n_classes + self.y, return_index=True)[1]
        return rows[np.bincount(self.y[rows])[self.y[rows]] > 1]

    def sample(self, rows: Ints, limit: int) -> Ints:
        """A stratified sample of at most `limit` of `rows`, evenly spaced through each class."""
        by_class = rows[np.argsort(self.y[rows], kind="stable")]
        return by_class[np.linspace(0, len(rows) - 1, min(limit, len(rows))).round().astype(int)]
