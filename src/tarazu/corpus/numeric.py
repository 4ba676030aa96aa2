"""A user's table of numbers with two classes, for the svm study."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.corpus.columns import Columns, Names, as_list, column
from tarazu.corpus.labels import class_key, class_names
from tarazu.corpus.names import ID_NAMES, name_key
from tarazu.corpus.numbers import Mark, parse_number
from tarazu.corpus.records import Cells, Records, cell_text, listing
from tarazu.corpus.sources import Location, read_all_records
from tarazu.errors import InputError

_LABEL_SETTING = "table.label"
_FEATURES_SETTING = "table.features"

_MARKS: tuple[Mark, Mark] = ".", ","
_ROW_NAME = re.compile(
    r"(?i:unnamed: \d+.*|__index_level_\d+__|row|row ?n(o|um|umber)|#|ردیف|.*[ _.-]id)"
    r"|.*[a-z]I[dD]|شناسه\W.*"
)
_NOTES = set(map(name_key, ("name", "note", "notes", "remarks", "comments", "نام", "توضیحات")))
_YES = {class_key(word) for word in ("بله", "بلی", "آری", "مثبت", "درست", "دارد", "هست", "+")}


def read_numeric_table(
    path: Location, label: str | None = None, features: Names = None
) -> tuple[Floats, Ints, tuple[str, str], list[str]]:
    """Return X (n_rows, n_features), y in {0, 1}, the two classes, and the features' names.

    The positive class, classes[1], is the greater number, or else a Persian "yes", or else the
    later in the alphabet. By default the features are all columns but the label, ids and notes.
    """
    batches = read_all_records(path, as_list(label) + as_list(features))
    columns = Columns(batches)
    table = _joined(batches, columns.names)
    names = columns.named(features, _FEATURES_SETTING)
    label = columns.label(label, _LABEL_SETTING, taken=names) or _last_column(table, columns)
    if label in names:
        raise InputError(f'{path}: "{label}" is the label. Take it out of {_FEATURES_SETTING}.')
    names = names or [name for name in columns.names if name != label and _is_feature(table, name)]
    if not names:
        raise columns.missing("no column is left to be a feature", _FEATURES_SETTING)
    y, classes = _classes(table, label)
    return _features(table, names), y, classes, names


def _joined(batches: list[Records], names: list[str]) -> Records:
    def cells(name: str) -> Cells:
        return [cell for records in batches for cell in column(records, name)]

    rows = [row for records in batches for row in records.rows]
    return Records(batches[0].source, rows, dict.fromkeys(names), cells)


def _is_feature(table: Records, name: str) -> bool:
    if name_key(name) in ("index", "idx"):  # one of prices, say, has fractions
        point, comma = (_reading(table, [name], mark) for mark in _MARKS)
        return bool((point > np.floor(point)).any() and (comma != np.floor(comma)).any())
    if name_key(name) in ID_NAMES or _ROW_NAME.fullmatch(name.replace("ي", "ی")):
        return False
    if name_key(name) in _NOTES:  # "comments" may also be a count
        return any(math.isfinite(parse_number(cell, ".")) for cell in table.cells(name))
    return True


def _last_column(table: Records, columns: Columns) -> str:
    """The last column is plainly the label if it alone holds two values."""
    binary = [name for name in table.names if len(set(map(cell_text, table.cells(name)))) == 2]
    if not binary or binary != columns.names[-1:]:
        raise columns.missing("no column is plainly the label", _LABEL_SETTING)
    return binary[0]


def _classes(table: Records, label: str) -> tuple[Ints, tuple[str, str]]:
    typed = list(map(cell_text, column(table, label)))
    names = class_names(Counter(typed))
    labels = [names[spelling] for spelling in typed]
    if "" in labels:
        raise table.fault(
            labels.index(""), f'the label "{label}" is empty. Fill it in, or remove the row.'
        )
    counts = Counter(labels)
    if len(counts) == 1:
        raise InputError(
            f'{table.source}: every row\'s "{label}" is {listing(counts)}, and two classes are'
            f" needed. Add rows of the other class, or set {_LABEL_SETTING}."
        )
    if len(counts) > 2:
        ranked = [name for name, _ in counts.most_common()]
        raise table.fault(
            labels.index(ranked[2]),
            f'"{label}" has {len(counts):,} classes ({listing(ranked, most=5)}), and exactly two'
            f" are needed. Mend the rows of the others, or set {_LABEL_SETTING}.",
        )
    if all(math.isfinite(parse_number(name, ".")) for name in counts):
        negative, positive = sorted(counts, key=lambda name: (parse_number(name, "."), name))
    else:
        negative, positive = sorted(counts, key=lambda n: (class_key(n) in _YES, class_key(n)))
    return np.array([name == positive for name in labels], np.int64), (negative, positive)


def _features(table: Records, names: Sequence[str]) -> Floats:
    X = np.empty((len(table.rows), len(names)))
    try:
        for at, name in enumerate(names):
            X[:, at] = np.fromiter(map(float, column(table, name)), float, len(X))
    except (ValueError, TypeError, OverflowError):
        X[:] = _typed_features(table, names)
    if not np.isfinite(X).all():
        row, at = np.argwhere(~np.isfinite(X))[0].tolist()
        text = cell_text(column(table, names[at])[row]).strip()
        cause = f"holds {listing([text])}, which is not a finite number" if text else "is empty"
        raise table.fault(
            row,
            f'"{names[at]}" {cause}. Mend the cell or remove the row, or leave the column out'
            f" with {_FEATURES_SETTING}.",
        )
    return X


def _typed_features(table: Records, names: Sequence[str]) -> Floats:
    """Read each column with the decimal mark that its cells show, or else the table's do."""
    point, comma = (_reading(table, names, mark) for mark in _MARKS)
    only_point = (~np.isnan(point) & np.isnan(comma)).sum(axis=0)
    only_comma = (np.isnan(point) & ~np.isnan(comma)).sum(axis=0)
    lean = only_comma - only_point
    lean[only_comma + only_point == 0] = int(only_comma.any()) - int(only_point.any())
    for row, at in np.argwhere(((point < comma) | (point > comma)) & (lean == 0)).tolist():
        # With nothing else to go by, a point is a decimal point.
        if "." not in (cell := column(table, names[at])[row]) or only_comma.any():
            raise table.fault(
                row,
                f'"{names[at]}" holds "{cell}", which could be {point[row, at]:g} or'
                f" {comma[row, at]:g}. Save the numbers with a decimal point and no thousands"
                " separator.",
            )
    return np.where(lean > 0, comma, point)


def _reading(table: Records, names: Sequence[str], mark: Mark) -> Floats:
    columns = [[parse_number(cell, mark) for cell in column(table, name)] for name in names]
    return np.array(columns, float).T
