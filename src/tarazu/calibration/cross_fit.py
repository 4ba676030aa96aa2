"""Calibrated probabilities for rows that the calibrator has not seen."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.errors import InputError

FOLDS = 5


class Fitted(Protocol):
    """A fitted calibrator: scores (n, K) to probabilities (n, K)."""

    def predict_proba(self, scores: Floats) -> Floats: ...


def cross_fit(
    fit: Callable[[Floats, Ints], Fitted], scores: Floats, y: Ints, groups: Ints | None, seed: int
) -> Floats:
    """Out-of-fold probabilities (n, K) for `scores` (n, K) with class codes `y` (n,).

    `fit` makes a calibrator from scores and codes. Rows of one of `groups` (n,) share a fold.
    """
    folds = assign_folds(y, groups, seed)
    by_fold = []
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        fitted = fit(scores[~held_out], y[~held_out])
        by_fold.append(fitted.predict_proba(scores[held_out]))
    return np.concatenate(by_fold)[folds.argsort(kind="stable").argsort()]


def assign_folds(y: Ints, groups: Ints | None, seed: int, count: int = FOLDS) -> Ints:
    """Stratified group k-fold: a fold (n,) for each row, from codes `y` and `groups` (n,).

    Shuffled groups are dealt out in turn, one class after another.
    """
    groups = np.arange(len(y)) if groups is None else groups
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    if len(first_rows) < min(count, 2):
        raise InputError(
            "Calibration needs at least two held-out rows that are not duplicates of each other."
            " Add labelled rows."
        )
    shuffled = np.random.default_rng(seed).permutation(len(first_rows))
    turns = np.lexsort((shuffled, y[first_rows])).argsort()
    return turns[group_of_row] % count
