"""The svm study's table, in an order and with ids that ignore the file's order."""

from dataclasses import dataclass

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.corpus.identity import content_hashes, order_and_ids
from tarazu.corpus.split import Labels


@dataclass(frozen=True, eq=False)
class Table:
    values: Floats  # (n, n_features)
    labels: Labels


def identify_table(values: Floats, y: Ints, classes: tuple[str, ...]) -> Table:
    # Single precision, so that an id survives a spreadsheet's 15 digits or another CPU's last bit.
    # Adding zero makes -0.0 and 0.0 one value.
    with np.errstate(over="ignore"):
        rounded = np.ascontiguousarray(values, "<f4") + 0
    hashes = content_hashes(row.data for row in rounded)
    order, ids = order_and_ids(hashes, y)
    # Equal rows are separate observations, as is usual with discrete features, and not copies.
    return Table(values[order], Labels(ids, np.arange(len(y)), y[order], classes))
