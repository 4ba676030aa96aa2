"""A split's held-out rows with their probabilities, as both studies write them."""

import numpy as np

from tarazu.arrays import Floats
from tarazu.corpus.identity import spell_ids
from tarazu.corpus.split import SIDES, Split
from tarazu.evaluation.predictions import Predictions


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
