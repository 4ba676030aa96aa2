"""A user's table for the svm study: its label and features, and new rows with those features."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.corpus.cells import read_cells
from tarazu.corpus.columns import Columns, Names, as_list, column
from tarazu.corpus.labels import class_key, class_names
from tarazu.corpus.names import ID_NAMES, LABEL_NAMES, name_key, name_keys, ranked
from tarazu.corpus.numbers import parse_number
from tarazu.corpus.records import Location, Records, cell_text, listing
from tarazu.corpus.sources import Source, read_all_records, read_records
from tarazu.corpus.table import Column, Mark
from tarazu.errors import InputError

MAX_CELLS = 250_000_000  # 2 GB of float64

_LABEL_SETTING = "table.label"
_FEATURES_SETTING = "table.features"
_MANY = 20  # rows or classes: too many for a pattern to be chance

_SURE_LABELS = name_keys("label, labels, target, outcome, برچسب, لیبل")
# Any of these may also be a feature: a passenger's class, a product's category, a coordinate.
_LIKELY_LABELS = LABEL_NAMES.keys() | name_keys(
    "survived, churn, diagnosis, species, variety, تشخیص"
)
_NOTES = name_keys("name, note, notes, remarks, comments, نام, توضیحات")
_ROW_NAME = re.compile(
    r"(?i:unnamed: \d+.*|__index_level_\d+__|row|row ?n(o|um|umber)|#|ردیف|.*[ _.-]id)"
    r"|.*[a-z]I[dD]|شناسه\W.*"
)
_YES = {class_key(word) for word in ("بله", "بلی", "آری", "مثبت", "درست", "دارد", "هست", "+")}

type Tell = Callable[[str], object]


class NewRows(NamedTuple):
    """Rows to label: `values` (n_rows, n_columns) as `columns` describe them, and their `ids`."""

    values: Floats
    columns: tuple[Column, ...]
    ids: Sequence[str]

    @property
    def missing(self) -> Mask:
        """Which cells (n_rows, n_columns) are missing."""
        is_text = [bool(known.categories) for known in self.columns]
        return np.where(is_text, self.values == 0, np.isnan(self.values))


def read_numeric_table(
    path: Location,
    label: str | None = None,
    features: Names = None,
    decimal: Mark | None = None,
    tell: Tell = lambda _: None,
) -> tuple[Floats, Ints, tuple[str, ...], tuple[Column, ...]]:
    """Return the values (n_rows, n_columns), class codes (n_rows,), the classes and the columns.

    Classes are in order of number, or else of the alphabet with a Persian "yes" last, so that the
    second of two is the positive one. By default the features are all columns but the label, ids
    and notes. `decimal` settles numbers such as 1.200. `tell` hears what was chosen and left out.
    """
    batches = read_all_records(path, as_list(label) + as_list(features))
    header = Columns(batches)
    table = header.as_records()
    named = header.named(features, _FEATURES_SETTING)
    label = find_label(table, header, label, named, _LABEL_SETTING)
    if label in named:
        raise InputError(f'{path}: "{label}" is the label. Take it out of {_FEATURES_SETTING}.')
    others = [name for name in header.names if name != label]
    names = named or [name for name in others if _is_feature(table, name)]
    if not names:
        raise header.missing("no column is left to be a feature", _FEATURES_SETTING)
    if len(names) * len(table.rows) > MAX_CELLS:
        raise InputError(
            f"{path}: {len(table.rows):,} rows of {len(names):,} columns are over the limit of"
            f" {MAX_CELLS:,} cells. Use fewer of either."
        )
    y, classes = _classes(table, label)
    wanted = [Column(name, decimal=decimal, named=bool(named)) for name in names]
    values, columns = read_cells(table, wanted, infer_types=True)

    positive = f" The positive one is {listing(classes[1:])}." * (len(classes) == 2)
    tell(f"Read {len(y):,} rows of {listing(names)}.")
    tell(f'The label is "{label}", with the classes {listing(classes)}.{positive}')
    if not named and (unused := [name for name in others if name not in names]):
        tell(f"Left out as ids or notes: {listing(unused)}.")
    for records in batches:
        _tell_unread(records, tell)
    return values, y, classes, columns


def stream_rows(source: Source, columns: Sequence[Column], tell: Tell) -> Iterator[NewRows]:
    """Every row of `source` in order, a batch at a time, with the `columns` of a trained model."""
    with closing(read_records(source, [known.name for known in columns])) as batches:
        for number, records in enumerate(batches):
            if not number:  # later JSON rows may omit a key, which is a missing cell
                require_columns(records, columns)
            _tell_unread(records, tell)
            values, found = read_cells(records, columns, infer_types=False)
            columns = [replace(a, decimal=b.decimal) for a, b in zip(columns, found, strict=True)]
            yield NewRows(values, found, _ids(records, columns))


def require_columns(records: Records, columns: Sequence[Column]) -> None:
    """Refuse rows that lack one of `columns` altogether, since imputing it would hide the fault."""
    names = dict.fromkeys(known.name for known in columns)
    respelt = {name_key(name) for name in records.names if name not in names}

    def is_nested(name: str) -> bool:
        return "." in name and any(cell is not None for cell in column(records, name))

    absent = [
        n for n in names if not (n in records.names or name_key(n) in respelt or is_nested(n))
    ]
    if absent:
        raise InputError(
            f"{records.source}: the model reads {listing(absent)}, but the columns are"
            f" {listing(records.names)}. Add what is missing, with empty cells where it is unknown."
        )


def _ids(records: Records, columns: Sequence[Column]) -> Sequence[str]:
    """The file's own ids where it has them, and otherwise the rows' places."""
    features = {name_key(known.name) for known in columns}
    free = [name for name in records.names if name_key(name) not in features]
    if not (names := [*ranked(ID_NAMES, free), *filter(_ROW_NAME.fullmatch, free)]):
        return records.rows
    own = map(cell_text, records.cells(names[0]))
    return [text.strip() or row for text, row in zip(own, records.rows, strict=True)]


def _tell_unread(records: Records, tell: Tell) -> None:
    for place, reason in records.unread:
        tell(f"Left out {place}: {reason}.")


def _is_feature(table: Records, name: str) -> bool:
    key = name_key(name)
    if key in ID_NAMES or _ROW_NAME.fullmatch(name.replace("ي", "ی")):
        return False
    cells = table.cells(name)
    numbers = (parse_number(cell, ".") for cell in cells)
    if key in ("index", "idx"):  # one of prices, say, has fractions
        with_comma = (parse_number(cell, ",") for cell in cells)
        return any(n % 1 > 0 for n in numbers) and any(n % 1 != 0 for n in with_comma)
    if key in _NOTES:  # "comments" may also be a count
        return any(map(math.isfinite, numbers))
    # Row numbers under any name would give away the label of a file that is sorted by class.
    if name != next(iter(table.names)) or len(table.names) == 2 or len(cells) < _MANY:
        return True
    return not any(
        all(parse_number(cell, ".") == row for row, cell in enumerate(cells, first))
        for first in (0, 1)
    )


def find_label(
    table: Records, header: Columns, label: str | None, features: list[str], setting: str
) -> str:
    """The column that the user names, or else the only one that is plainly the label."""
    if label is not None:
        return header.one(str(label), setting)

    def count_values(name: str) -> int:
        return len(set(map(cell_text, table.cells(name))) - {""})

    free = [name for name in header.names if name not in features]
    usual = [name for name in free if name_key(name) in _LIKELY_LABELS and count_values(name)]
    rivals = [name for name in usual if name_key(name) in _SURE_LABELS]
    if free and not rivals:
        likely = [name for name in usual if count_values(name) <= _most_classes(table)] or usual
        rivals, last = likely, free[-1]
        if last not in likely and count_values(last) == 2:
            rivals = [*likely, last] if likely else [n for n in free if count_values(n) == 2]
    if len(rivals) == 1:
        return rivals[0]
    cause = f"any of {listing(rivals)} could be" if rivals else "no column is plainly"
    raise header.missing(f"{cause} the label", setting)


def _most_classes(table: Records) -> int:
    """With more values than this, a column holds measurements or ids."""
    return max(_MANY, len(table.rows) // 5)


def _classes(table: Records, label: str) -> tuple[Ints, tuple[str, ...]]:
    typed = list(map(cell_text, column(table, label)))
    names = class_names(Counter(typed))
    labels = [names[spelling] for spelling in typed]
    for row, name in enumerate(labels):
        if name in ("", "?", "؟"):
            raise table.fault(
                row, f'the label "{label}" is missing. Fill it in, or remove the row.'
            )
    distinct = set(labels)
    if len(distinct) == 1:
        raise InputError(
            f'{table.source}: every row\'s "{label}" is {listing(distinct)}, and two classes are'
            f" needed. Add rows of another class, or set {_LABEL_SETTING}."
        )
    if len(distinct) > _most_classes(table):
        raise InputError(
            f'{table.source}: "{label}" has {len(distinct):,} values in {len(labels):,} rows, so it'
            f" is no set of classes. Group its values, or set {_LABEL_SETTING}."
        )
    if all(math.isfinite(parse_number(name, ".")) for name in distinct):
        classes = sorted(distinct, key=lambda name: (parse_number(name, "."), name))
    else:
        classes = sorted(distinct, key=lambda name: (class_key(name) in _YES, class_key(name)))
    codes = {name: code for code, name in enumerate(classes)}
    return np.array([codes[name] for name in labels]), tuple(classes)
