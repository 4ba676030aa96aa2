"""The svm study's table, in an order and with ids that ignore the file's order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.corpus.identity import content_hashes, order_and_ids
from tarazu.corpus.split import Labels

type Mark = Literal[".", ","]  # the decimal mark


@dataclass(frozen=True)
class Column:
    """A feature.

    Attributes:
        categories: For a text column, what its values index, with "" for a missing cell. A numeric
            column has none, and holds NaN for a missing cell.
        decimal: The decimal mark that its file showed, if it showed one.
        named: Whether the user asked for this column by name.
        unit: What stood beside each of its numbers, such as "kg" or "$".
    """

    name: str
    categories: tuple[str, ...] = ()
    decimal: Mark | None = None
    named: bool = False
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """Labelled rows. `source` is the name of their file, or None for the synthetic table."""

    values: Floats  # (n_rows, n_columns)
    labels: Labels
    columns: tuple[Column, ...]
    source: str | None


def identify_table(
    values: Floats,
    y: Ints,
    classes: tuple[str, ...],
    columns: tuple[Column, ...] = (),
    source: str | None = None,
) -> Table:
    """Order `values` (n_rows, n_columns) and class codes `y` (n_rows,) by each row's content.

    Without `columns`, they are numeric and numbered like those of a file with no header.
    """
    columns = columns or tuple(Column(f"column {at + 1}") for at in range(values.shape[1]))
    order, ids = order_and_ids(row_hashes(values, columns), y)
    # Equal rows are separate observations, as is usual with discrete features, and not copies.
    return Table(values[order], Labels(ids, np.arange(len(y)), y[order], classes), columns, source)


def row_hashes(values: Floats, columns: Sequence[Column]) -> Ints:
    """(n_rows,) a uint64 hash of each row of `values` (n_rows, n_columns)."""
    # Single precision, so that an id survives a spreadsheet's 15 digits or another CPU's last bit.
    # Adding zero makes -0.0 and 0.0 one value.
    with np.errstate(over="ignore"):
        content = np.ascontiguousarray(values, "<f4") + 0
    for at, column in enumerate(columns):
        if column.categories:  # by their text, since a new category renumbers the others
            texts = content_hashes(category.encode() for category in column.categories)
            content[:, at] = texts[values[:, at].astype(int)]
    return content_hashes(row.data for row in content)
