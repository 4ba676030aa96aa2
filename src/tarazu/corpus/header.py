"""Finding the header in a grid of cells, under any title or notes, and naming the cells below."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, islice
from statistics import median_low
from typing import Any

from tarazu.corpus.names import name_key
from tarazu.corpus.records import Cells, Records, cell_text, in_batches
from tarazu.errors import InputError

LEADING_ROWS = 40  # the header is looked for among these
_LONGEST_NAME = 60

type Row = tuple[int, Cells]  # its number, as a spreadsheet shows it, and its cells


@dataclass(frozen=True)
class Header:
    start: int  # the position of the first row of data
    names: list[str]  # one for each column, "" where it has none
    known: int  # how many of them are expected names


def is_blank(cells: Cells) -> bool:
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
        _count_expected(row if at <= first_full else filterfalse(_is_number, row), expected)
        for at, row in enumerate(rows)
    ]
    # Below the first full row, one expected name may be chance: a label such as "y".
    candidates = [at for at in range(len(rows)) if known[at] > (at > first_full)]
    at = max(candidates, key=lambda at: (known[at], filled[at]), default=first_full)
    if not known[at] and _is_data(rows[at]):
        return Header(at, [f"column {number + 1}" for number in range(len(rows[at]))], 0)
    return Header(at + 1, rows[at], known[at])


def grid_records(
    rows: Iterable[Row], source: str, expected: frozenset[str], sheet: str = ""
) -> Iterator[Records]:
    """The rows below the header. Blank rows, repeats of the header and unnamed columns go."""
    rows = iter(rows)
    leading = list(islice(rows, LEADING_ROWS))
    header = find_header([cells for _, cells in leading], expected)
    positions = _positions(header.names)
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


def _checked(rows: Iterable[Row], names: list[str], source: str) -> Iterator[Row]:
    width = len(names)
    needed = max(at for at, name in enumerate(names) if name) + 1
    for row in rows:
        number, cells = row
        first = cells[0] if cells else ""
        plain = isinstance(first, str) and first.strip() and first != names[0]
        # In a table of one column, an empty cell is a row all the same.
        if not plain and (not cells or (width > 1 and is_blank(cells)) or cells == names):
            continue
        if len(cells) < needed:
            raise InputError(
                f"{source}, row {number}: has {len(cells)} of the header's {needed} cells. The"
                " file is cut off there, or a cell with a line break lacks its quotes."
            )
        if len(cells) > width and not is_blank(cells[width:]):
            raise InputError(
                f"{source}, row {number}: has {len(cells)} cells, and the header has {width}."
                " Put quotes around any cell that holds the separator."
            )
        yield row


def _positions(names: list[str]) -> dict[str, int]:
    """Where each named column is. A name's repeats become "name (2)" and so on."""
    seen: Counter[str] = Counter()
    positions = {}
    for at, name in enumerate(names):
        seen[name] += 1
        if name:
            positions[name if seen[name] == 1 else f"{name} ({seen[name]})"] = at
    return positions


def _is_data(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    if cells == [str(number) for number in range(len(cells))] and len(cells) > 2:
        return False  # pandas's default names
    numbers = sum(map(_is_number, cells))
    return numbers > len(cells) / 2 or any(len(cell) > _LONGEST_NAME for cell in cells)


def _is_number(cell: str) -> bool:
    return cell.lstrip("+-.")[:1].isdigit() and cell[-1].isdigit()


def _count_expected(row: Iterable[str], expected: frozenset[str]) -> int:
    return len({name_key(cell) for cell in row if 0 < len(cell) <= _LONGEST_NAME} & expected)
