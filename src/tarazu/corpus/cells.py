"""A table's cells as numbers and categories, read alike for training and for prediction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from tarazu.arrays import Floats, Mask
from tarazu.corpus.columns import column
from tarazu.corpus.labels import class_key
from tarazu.corpus.numbers import PERCENT, parse_number, split_unit
from tarazu.corpus.records import Cells, Records, cell_text, listing
from tarazu.corpus.table import Column, Mark

MISSING = frozenset({"", "?", "؟", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
LARGEST_NUMBER = 1e100  # Sums of squares stay finite.
_FEW = 10


def read_cells(
    records: Records, columns: Sequence[Column], infer_types: bool
) -> tuple[Floats, tuple[Column, ...]]:
    """Return the values (n_rows, n_columns), and `columns` with the categories and marks found.

    Unless `infer_types`, the text columns are those that have categories already.
    """
    values, found = np.empty((len(records.rows), len(columns))), list(columns)
    readings = {}
    for at, known in enumerate(columns):
        cells = column(records, known.name)
        if not known.categories:
            if infer_types:
                known = found[at] = replace(known, unit=_shared_unit(cells))
            point, comma = _readings(cells, known.unit)
            usable = np.fmin(np.abs(point), np.abs(comma)) <= LARGEST_NUMBER
            strays = [
                row for row in np.flatnonzero(~usable).tolist() if not _is_missing(cells[row])
            ]
            if not strays:
                readings[at] = point, comma
                continue
            texts = [cell_text(cells[row]).strip() for row in strays]
            if not infer_types or _are_typos(texts, np.fmin(point, comma)[usable]):
                raise records.fault(
                    strays[0],
                    f'"{known.name}" holds {listing(texts[:1])} among numbers. Make it a number'
                    f" under {LARGEST_NUMBER:g}, or leave the cell empty if it is unknown.",
                )
        values[:, at], categories = _categories(cells)
        found[at] = replace(known, categories=categories, unit="")

    shown = {at: _marks_shown(*reading) for at, reading in readings.items()}
    in_table = {mark for counts in shown.values() for mark, count in counts.items() if count}
    for at, (point, comma) in readings.items():
        counts, name = shown[at], columns[at].name
        mark = columns[at].decimal
        if counts["."] != counts[","]:
            mark = "." if counts["."] > counts[","] else ","
        elif len(in_table) == 1:
            (mark,) = in_table
        elif not mark:
            _refuse_ambiguous(records, name, point, comma, mixed_marks=bool(in_table))
        # A cell that is a number with one mark alone is that number.
        first, second = (comma, point) if mark == "," else (point, comma)
        values[:, at] = np.where(np.isnan(first), second, first)
        found[at] = replace(found[at], decimal=mark)
    return values, tuple(found)


def _is_missing(cell: object) -> bool:
    return cell_text(cell).strip().casefold() in MISSING


def _shared_unit(cells: Cells) -> str:
    """The one unit that every value has. With few different values, they serve as categories."""
    units = (split_unit(cell)[1] for cell in cells if not _is_missing(cell))
    unit = next(units, "")
    if unit in ("", "-") or any(other != unit for other in units):
        return ""  # a minus is part of a number
    return unit if unit == PERCENT or len(set(map(cell_text, cells))) > _FEW else ""


def _readings(cells: Cells, unit: str) -> tuple[Floats, Floats]:
    """The cells (n_rows,) with a decimal point, and with a decimal comma. NaN is no number."""
    numbers, scales = list(cells), np.ones(len(cells))
    for row, (number, own) in enumerate(map(split_unit, cells) if unit else ()):
        if own == unit:
            # As a spreadsheet holds a percentage.
            numbers[row], scales[row] = number, 100 if unit == PERCENT else 1
    point = np.array([parse_number(cell, ".") for cell in numbers], float)
    comma = point.copy()
    for row, cell in enumerate(numbers):
        if isinstance(cell, str) and ("." in cell or "," in cell or "،" in cell):
            comma[row] = parse_number(cell, ",")
    return point / scales, comma / scales


def _are_typos(texts: list[str], numbers: Floats) -> bool:
    """Whether the `texts` are typos in a numeric column, rather than categories like "3+"."""
    if len(texts) >= len(numbers):
        return False
    return len(texts) <= 1 + len(numbers) // 50 or len(set(texts)) <= _FEW < len(set(numbers))


def _categories(cells: Cells) -> tuple[list[int], tuple[str, ...]]:
    """Each cell's code, and the sorted categories. Letter case and spelling do not part them."""
    key = cache(lambda text: "" if _is_missing(text) else class_key(text))
    keys = [key(cell_text(cell).encode(errors="replace").decode()) for cell in cells]
    codes = {category: code for code, category in enumerate(sorted({"", *keys}))}
    return [codes[category] for category in keys], tuple(codes)


def _marks_shown(point: Floats, comma: Floats) -> dict[Mark, int]:
    """How many cells are a number with that decimal mark alone."""
    no_point, no_comma = np.isnan(point), np.isnan(comma)
    return {".": int(np.sum(no_comma & ~no_point)), ",": int(np.sum(no_point & ~no_comma))}


def _refuse_ambiguous(
    records: Records, name: str, point: Floats, comma: Floats, mixed_marks: bool
) -> None:
    """Refuse a number such as 1,234 in a table where no cell shows the decimal mark.

    1.200 passes as a decimal, except beside 950 in a file with semicolons. The Persian comma of
    ۹۸،۱۲۰ passes as a thousands mark, as it does in an article.
    """
    doubtful: Mask = np.abs(point - comma) > 0
    if not mixed_marks and not (records.separator == ";" and (point == comma).any()):
        doubtful &= np.abs(point) > np.abs(comma)
    if doubtful.any():
        doubtful &= ["،" not in cell_text(cell) for cell in column(records, name)]
    if doubtful.any():
        row = int(doubtful.argmax())
        raise records.fault(
            row,
            f'"{name}" holds "{column(records, name)[row]}", which could be {point[row]:g} or'
            f" {comma[row]:g}. Save the numbers with no thousands separator, or give the decimal"
            " mark in table.decimal.",
        )
