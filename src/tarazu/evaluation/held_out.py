"""A split's held-out rows with their probabilities, as both studies write them."""

import numpy as np

from tarazu.evaluation.predictions import Predictions
from tarazu.rows.identity import spell_ids
from tarazu.rows.split import SIDES, Split
from tarazu.runtime.arrays import Floats


def held_out_predictions(split: Split, validation: Floats, test: Floats) -> Predictions:
    rows = np.concatenate([split.rows("validation"), split.rows("test")])
    return Predictions(
        ids=np.array(spell_ids(split.ids[rows])),
        groups=split.groups[rows],
        splits=np.array(SIDES)[split.sides[rows]],
        y=split.y[rows],
        probabilities=np.vstack([validation, test]),
        classes=split.classes,
    )
