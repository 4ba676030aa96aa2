"""Articles that a program holds: strings, dicts, a DataFrame or an Arrow table."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from tarazu.corpus.columns import Columns, Names, as_list
from tarazu.corpus.damage import refuse_damaged_rows, refuse_lost_letters
from tarazu.corpus.fields import FieldReader, string_table
from tarazu.corpus.leaks import refuse_leaking_columns
from tarazu.corpus.names import positions_of
from tarazu.corpus.records import Records
from tarazu.errors import InputError
from tarazu.text.documents import FIELDS

_SOURCE = "The articles"
# Of fewer, most may well have honest question marks.
_ENOUGH_TO_JUDGE = 5


def as_articles(X: Any, text: Names = None, usual: Names = ()) -> pa.Table:
    """Turn each item of `X` into an article, as a file's row would be.

    Args:
        X: A list, Series or array of strings and dicts, a DataFrame, or an Arrow table. A string
            is a body, and a missing value is an empty one.
        text: The only columns to read. Without them, fields are found by their usual names.
        usual: The columns that a model was trained on. They are read in rows that have them.

    Returns:
        (n_articles,) rows, with a large_string column for each of FIELDS that `X` has.
    """
    return GivenArticles(X, text, usual).table


class GivenArticles:
    """What `as_articles` gives, as `table`, with the columns that it was read from."""

    def __init__(self, X: Any, text: Names = None, usual: Names = ()) -> None:
        cells, bodies = _cells_and_bodies(X)
        self._given, self._read = X, None
        texts = {"body": bodies}
        if cells:
            records = Records(_SOURCE, list(map(str, range(len(bodies)))), cells, cells.__getitem__)
            columns = Columns([records])
            reader = FieldReader(columns.named(text, "text="), usual, setting="text=")
            texts = reader.read(records)
            reader.require_text(columns)
            self._read = columns, reader.sources
            if any(bodies):
                read = texts.get("body", bodies)
                texts["body"] = [own or body for own, body in zip(read, bodies, strict=True)]
        refuse_damaged_rows(_SOURCE, range(len(bodies)), texts)
        if len(bodies) >= _ENOUGH_TO_JUDGE:
            refuse_lost_letters(_SOURCE, texts)
        self.table = string_table({field: texts[field] for field in FIELDS if field in texts})

    def refuse_leaks(self, labels: Iterable[Any], known_in_advance: Names = None) -> None:
        """Raise an InputError, with the evidence, if a column that was read gives the label away.

        Args:
            labels: (n_articles,) each one's class.
            known_in_advance: Columns that new articles have too. A frame from `read_corpus` keeps
                those that it was read with.
        """
        if self._read:
            kept = getattr(self._given, "attrs", {}).get("known_in_advance", ())
            known = [*as_list(known_in_advance), *kept]
            refuse_leaking_columns(
                *self._read, [list(map(str, labels))], known, "known_in_advance="
            )


def _cells_and_bodies(X: Any) -> tuple[dict[str, list[Any]], list[str]]:
    """The cells of each column, and the body of each row that is a string."""
    if isinstance(X, list) and all(isinstance(item, str) for item in X):
        return {}, [item.strip() for item in X]
    if isinstance(X, pa.Table | pa.RecordBatch):
        bodies = [""] * len(X)
        names, columns = X.column_names, [cells.to_pylist() for cells in X.columns]
    elif hasattr(X, "columns") and hasattr(X, "items"):
        bodies = [""] * len(X)
        names = list(X.columns)
        columns = [list(map(_plain, cells.to_numpy(object, na_value=""))) for _, cells in X.items()]
    else:
        items = _items(X)
        bodies = [item.strip() if isinstance(item, str) else "" for item in items]
        rows = [{} if isinstance(item, str) else item for item in items]
        names = list(dict.fromkeys(name for row in rows for name in row))
        columns = [[_plain(row.get(name)) for row in rows] for name in names]
    return {name: columns[at] for name, at in positions_of(map(str, names)).items()}, bodies


def _items(X: Any) -> list[str | Mapping[Any, Any]]:
    if isinstance(X, pa.Array | pa.ChunkedArray):
        X = X.to_pylist()
    if isinstance(X, str | bytes):
        raise InputError("Expected a list of texts, but got one text. Pass [text].")
    if isinstance(X, Mapping):
        raise InputError("Expected a list of articles, but got one dict. Pass [article].")
    if not isinstance(X, Iterable) or len(getattr(X, "shape", (0,))) != 1:
        raise InputError(
            f"Expected a list of texts, but got a {type(X).__name__}. Pass one column of text,"
            " a list of dicts or a DataFrame."
        )
    return [
        item if isinstance(item, str | Mapping) else _missing(item, at) for at, item in enumerate(X)
    ]


def _missing(item: object, at: int) -> str:
    item = _plain(item)
    if item is None or (isinstance(item, float) and item != item):
        return ""
    raise InputError(
        f"The text at index {at} is of type {type(item).__name__}. Pass a str or a dict."
    )


def _plain(cell: Any) -> Any:
    """A NumPy or pandas value as the Python one that a file would give."""
    if type(cell) is str:
        return cell
    if isinstance(cell, np.ndarray):
        return list(map(_plain, cell))
    if isinstance(cell, np.generic):
        return cell.item()
    if isinstance(cell, dict):
        return {str(key): _plain(value) for key, value in cell.items()}
    return None if cell is getattr(sys.modules.get("pandas"), "NA", None) else cell
