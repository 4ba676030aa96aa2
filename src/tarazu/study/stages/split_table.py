"""Split the table into training, validation and test rows."""

import numpy as np

from tarazu import storage
from tarazu.corpus.split import FEWEST_HELD_OUT, split_rows
from tarazu.corpus.table import Table
from tarazu.errors import InputError, naming
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    table, shares = storage.load(paths.TABLE, Table), params["split"]
    with naming(table.source or "table"):
        split = split_rows(table.labels, params["seed"], shares["validation"], shares["test"])
        counts = np.bincount(split.y[split.rows("validation")], minlength=len(split.classes))
        if np.count_nonzero(counts >= FEWEST_HELD_OUT) < 2:
            raise InputError(
                f"too few rows of class {split.classes[counts.argmin()]!r} to split. Platt scaling"
                f" needs {FEWEST_HELD_OUT} validation rows in each of two classes: add rows."
            )
    storage.save(paths.TABLE_SPLIT, split)
