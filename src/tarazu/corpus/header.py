"""Finding the header in a grid of cells, under any title or notes, and naming the cells below."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, filterfalse, islice, pairwise
from statistics import median_low
from typing import Any

from tarazu.corpus.damage import garbled, is_garbled
from tarazu.corpus.names import name_key, positions_of
from tarazu.corpus.records import Cells, Records, cell_text, in_batches
from tarazu.errors import InputError

LEADING_ROWS = 40  # the header is looked for among these
_LONGEST_NAME = 60
_MISSING = re.compile(r"(?i)[?.-]*|n/?a|nan|null|none|[+-]?inf|#.*")

type Row = tuple[int, Cells]  # its number, as a spreadsheet shows it, and its cells


@dataclass(frozen=True)
class Header:
    """Where a table starts in a grid of cells, and what its columns are called."""

    start: int  # the position of the first row of data
    names: list[str]  # one for each column, "" where it has none
    known: int  # how many of them are expected names
    doubtful: bool = False  # whether the names may as well be a row of data


def is_blank(cells: Cells) -> bool:
    """Whether none of `cells` holds more than spaces."""
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def find_header(leading: Sequence[Cells], expected: frozenset[str]) -> Header:
    """The row with the most expected names, or else the first that is as full as the table.

    Columns are numbered where that row is plainly data.
    """
    rows = [[cell_text(cell).strip() for cell in cells] for cells in leading]
    filled = [sum(map(bool, row[1:])) + 1 if any(row) else 0 for row in rows]  # an index is blank
    if not any(filled):
        return Header(len(rows), [], 0)
    usual = median_low(filter(None, filled))
    first_full = next(at for at, count in enumerate(filled) if count >= usual)
    known = [
        # Numbers below the header are most of a wide table, and none is a name.
        count_expected(row if at <= first_full else filterfalse(_is_number, row), expected)
        for at, row in enumerate(rows)
    ]
    # Below the first full row, one expected name may be chance: a label such as "y".
    candidates = [at for at in range(len(rows)) if known[at] > (at > first_full)]
    at = max(candidates, key=lambda at: (known[at], filled[at]), default=first_full)
    row = rows[at]
    if known[at] > 1:
        return Header(at + 1, row, known[at])
    below = [cells for cells in rows[at + 1 :] if any(cells) and not _repeats(cells, row)]
    columns = [[cells[n] for cells in below if n < len(cells)] for n in range(len(row))]
    if _is_range(row):
        # Under pandas's default names, a column of floats would have a "0.0" and never a "0".
        plain = all(_is_number(cell) and not cell.endswith(".0") for cell in chain(*columns))
        doubtful = len(row) == 2 and all(row) and plain and not known[at]
        return Header(at + 1, row, known[at], doubtful)
    if _is_data(row, columns, expected):
        return Header(at, [f"column {number + 1}" for number in range(len(row))], 0)
    return Header(at + 1, row, known[at])


def count_expected(row: Iterable[str], expected: frozenset[str]) -> int:
    """How many of the `name_key`s in `expected` the cells of `row` spell."""
    return len({name_key(cell) for cell in row if 0 < len(cell) <= _LONGEST_NAME} & expected)


def grid_records(
    rows: Iterable[Row], source: str, expected: frozenset[str], sheet: str = ""
) -> Iterator[Records]:
    """The rows below the header. Blank rows, repeats of the header and unnamed columns go."""
    rows = dropwhile(lambda row: is_blank(row[1]), rows)
    leading = list(islice(rows, LEADING_ROWS))
    header = find_header([cells for _, cells in leading], expected)
    if header.doubtful:
        raise InputError(
            f'{source}, row {leading[header.start - 1][0]}: "0, 1" may be the default header of'
            " pandas or a row of data. Put the columns' names in its place, or above it."
        )
    if is_garbled(" ".join(header.names)):
        raise garbled(source)
    positions = positions_of(header.names)
    if not positions:
        return
    data = _checked(chain(leading[header.start :], rows), header.names, source)
    for batch in in_batches(data, lambda row: _characters(row[1])):
        places = [f"{sheet}{number}" for number, _ in batch]
        yield _records(source, places, [cells for _, cells in batch], positions)


def _records(
    source: str, places: list[str], rows: list[Cells], positions: dict[str, int]
) -> Records:
    def cells(name: str) -> list[Any]:
        at = positions[name]
        return [row[at] for row in rows]

    return Records(source, places, positions, cells)


def _characters(cells: Cells) -> int:
    try:
        return sum(map(len, cells))
    except TypeError:  # a workbook, which is in memory already
        return 0


def _checked(rows: Iterator[Row], names: list[str], source: str) -> Iterator[Row]:
    width = len(names)
    needed = max(at for at, name in enumerate(names) if name) + 1
    last = _folded(names[needed - 1])
    for row in rows:
        number, cells = row
        # In a table of one column, an empty cell is a row all the same.
        if not cells or (width > 1 and is_blank(cells[:1]) and is_blank(cells)):
            continue
        if len(cells) < needed:
            cause = (
                "The file is cut off there, a cell with a line break lacks its quotes, or it is a"
                " note to delete."
            )
            if any(not is_blank(later) for _, later in islice(rows, LEADING_ROWS)):
                cause = "Give each row every cell, and put quotes around a cell with a line break."
            raise InputError(
                f"{source}, row {number}: has {len(cells)} of the header's {needed} cells. {cause}"
            )
        if _folded(cells[needed - 1]) == last and _repeats(cells, names):
            continue
        if len(cells) > width and not is_blank(cells[width:]):
            raise InputError(
                f"{source}, row {number}: has {len(cells)} cells, and the header has {width}."
                " Put quotes around any cell that holds the separator."
            )
        yield row


def _folded(cell: Any) -> str:
    """A cell as a header's name. In joined files, a byte order mark and quotes may surround it."""
    return cell[: 2 * _LONGEST_NAME].strip('\ufeff" ').casefold() if isinstance(cell, str) else ""


def _repeats(cells: Cells, names: list[str]) -> bool:
    """Whether `cells` repeat the header. The first may differ, if it is a running index."""
    same = [
        _folded(cell) == _folded(name) for cell, name in zip(cells, names, strict=False) if name
    ]
    if _is_range(names):
        return all(same) and len(same) > 2
    return bool(same) and (all(same) or (len(same) > 2 and all(same[1:])))


def _is_range(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and cells == [str(number) for number in range(len(cells))]


def _is_data(row: list[str], columns: list[list[str]], expected: frozenset[str]) -> bool:
    """Whether `row` is data and no header, because it is like the `columns` below it."""
    filled = [(cell, below) for cell, below in zip(row, columns, strict=True) if cell]
    numbers = list(filter(_is_number, row))
    words = [(c, below) for c, below in filled if not _is_number(c) and not _MISSING.fullmatch(c)]
    # A label or a code comes again in its column, and a name does not.
    again = [cell for cell, below in words if cell in below and len(filled) > 1]
    above_numbers = any(_is_numeric(below) for _, below in words)
    if count_expected(row, expected):  # but a label may be "y" or "news"
        return not above_numbers and count_expected(again, expected) > 0
    if any(len(cell) > _LONGEST_NAME for cell in row):
        return True
    # Names that are numbers, such as years, run in order.
    in_order = all(len(a) == len(b) and a < b for a, b in pairwise(numbers))
    if above_numbers:
        return len(numbers) > len(filled) / 2 and not in_order
    above_codes = any(len(set(below)) < len(below) / 2 for _, below in words)
    if above_codes and in_order and len(numbers) > 1 and not again:
        return False
    like_below = any(_is_number(cell) and _is_numeric(below) for cell, below in filled)
    return like_below or bool(again) or len(numbers) > len(filled) / 2


def _is_numeric(cells: list[str]) -> bool:
    values = list(filterfalse(_MISSING.fullmatch, cells))
    return bool(values) and all(map(_is_number, values))


def _is_number(cell: str) -> bool:
    return cell.lstrip("+-.")[:1].isdigit() and cell[-1].isdigit()
