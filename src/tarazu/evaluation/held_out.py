"""A split's held-out rows with their probabilities, as both studies write them."""

import numpy as np
from numpy.typing import ArrayLike

from tarazu.arrays import Floats, Ints
from tarazu.corpus.identity import spell_ids
from tarazu.corpus.split import NO_FOLD, Labels, Split
from tarazu.evaluation.predictions import Predictions


def held_out_predictions(split: Split, validation: Floats, test: Floats) -> Predictions:
    """From probabilities (m, K) of every row that a rotation validates, and of the test rows."""
    rows = np.concatenate([np.flatnonzero(split.folds != NO_FOLD), split.rows("test")])
    sides = np.repeat(["validation", "test"], [len(validation), len(test)])
    return predictions_of(split, rows, np.vstack([validation, test]), sides)


def predictions_of(
    labels: Labels, rows: Ints, probabilities: Floats, sides: ArrayLike
) -> Predictions:
    """`probabilities` (len(rows), K), with those rows' ids, groups and labels."""
    return Predictions(
        ids=np.array(spell_ids(labels.ids[rows])),
        groups=labels.groups[rows],
        splits=np.broadcast_to(sides, len(rows)),
        y=labels.y[rows],
        probabilities=probabilities,
        classes=labels.classes,
    )
