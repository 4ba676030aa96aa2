"""Rows whose label is probably wrong, found from out-of-sample probabilities."""

from typing import NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints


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
