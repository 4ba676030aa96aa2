"""Split the table into training, validation and test rows."""

import numpy as np

from tarazu import storage
from tarazu.corpus.split import FEWEST_HELD_OUT, split_rows
from tarazu.corpus.table import Table
from tarazu.errors import InputError, naming
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    labels, shares = storage.load(paths.TABLE, Table).labels, params["split"]
    with naming(params["table"].get("path", "table")):
        split = split_rows(labels, params["seed"], shares["validation"], shares["test"])
        rows = split.rows("validation")
        for code, name in enumerate(split.classes):
            if np.count_nonzero(split.y[rows] == code) < FEWEST_HELD_OUT:
                raise InputError(
                    f"too few rows of class {name!r} to split. Platt scaling needs"
                    f" {FEWEST_HELD_OUT} validation rows of each class: add rows."
                )
    storage.save(paths.TABLE_SPLIT, split)
