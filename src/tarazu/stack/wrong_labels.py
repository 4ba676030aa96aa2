"""Rows whose label is probably wrong, found from out-of-sample probabilities."""

from typing import NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.stack.label_noise import noise_posterior


class Doubts(NamedTuple):
    """One entry per row, the most doubtful first.

    Attributes:
        rows: Positions in `y`.
        suggested: The likeliest class other than the row's label.
        doubt: The suggested class's probability less the label's, from -1 to 1. It is positive
            where the model would have chosen another label.
    """

    rows: Ints
    suggested: Ints
    doubt: Floats


def rank_labels(probabilities: Floats, y: Ints) -> Doubts:
    """Rank rows by how far another class outweighs their label.

    `probabilities` (n, K) must come from models that never saw the row's label. The margin is
    used because a low probability alone also marks rows that are merely vague.
    """
    rows = np.arange(len(y))
    others = np.array(probabilities, dtype=float)
    others[rows, y] = -np.inf
    suggested = others.argmax(axis=1)
    doubt = others[rows, suggested] - probabilities[rows, y]
    order = np.argsort(-doubt, kind="stable")
    return Doubts(order, suggested[order], doubt[order])


class WrongLabels(NamedTuple):
    """The rows whose label is more likely wrong than right, the likeliest first.

    Attributes:
        rows: (m,) positions in `y`.
        suggested: (m,) the likeliest class other than the row's label.
        probability: (m,) the posterior probability that the label is wrong.
        doubt: (m,) as in `Doubts`.
        estimate: The expected number of wrong labels, listed or not. None where the model is
            sure of too few rows to tell, and then none is listed.
    """

    rows: Ints
    suggested: Ints
    probability: Floats
    doubt: Floats
    estimate: float | None


def find_wrong_labels(
    probabilities: Floats, y: Ints, groups: Ints | None = None, checked: Mask | None = None
) -> WrongLabels:
    """List the labels that are probably wrong, and estimate how many there are.

    Args:
        probabilities: (n, K) from models that never saw the row's label.
        y: (n,) class codes.
        groups: (n,) a number that duplicates share, so that each story is evidence once.
        checked: (n,) the rows whose label is settled. They are neither listed nor counted.
    """
    posterior = noise_posterior(probabilities, y, np.arange(len(y)) if groups is None else groups)
    wrong = np.zeros(len(y)) if posterior is None else posterior
    if checked is not None:
        wrong[checked] = 0
    doubts = rank_labels(probabilities, y)
    order = np.argsort(-wrong[doubts.rows], kind="stable")
    order = order[(wrong[doubts.rows[order]] > 0.5) & (doubts.doubt[order] > 0)]
    rows, estimate = doubts.rows[order], None if posterior is None else float(wrong.sum())
    return WrongLabels(rows, doubts.suggested[order], wrong[rows], doubts.doubt[order], estimate)
