"""Where the cells of an OpenDocument spreadsheet lie, from its XML."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s>/])([^<>]*+)>")
_REPEATS = re.compile(rb"number-(?:rows|columns)-repeated=.(\d{1,18})")
_SPAN = re.compile(rb"number-rows-spanned=.(\d{1,18})")
_NAME = re.compile(rb'table:name="([^"]*)')

type Range = tuple[tuple[int, int], tuple[int, int]]  # the first and last row and column, from 0


class Cell(NamedTuple):
    """A cell with a value, or a block of equal ones, of which `row` and `column` are the last."""

    sheet: str
    row: int  # from 1, as is `column`
    column: int
    copies: int
    size: int  # of its XML, in bytes
    attributes: bytes


def ods_cells(content: bytes) -> Iterator[Cell]:
    """The cells that have a value in `content`, a workbook's content.xml."""
    sheet, row, rows, column = "", 0, 1, 0
    for tag in _TAG.finditer(content):
        repeats = int(found[1]) if (found := _REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            sheet, row = html.unescape(b"".join(_NAME.findall(tag[2])).decode(errors="replace")), 0
        elif tag[1] == b"table-row":
            row, rows, column = row + repeats, repeats, 0
        else:
            column += repeats
            if b"value-type" in tag[2]:
                following = _TAG.search(content, tag.end())
                size = (following.start() if following else len(content)) - tag.start()
                yield Cell(sheet, row, column, rows * repeats, size, tag[2])


def merged_ranges(content: bytes) -> dict[str, list[Range]]:
    """Each sheet's cells that are merged downwards, which calamine gives only for other formats."""
    ranges = defaultdict(list)
    for cell in ods_cells(content) if b"rows-spanned" in content else ():
        if span := _SPAN.search(cell.attributes):
            top, column = cell.row - 1, cell.column - 1
            ranges[cell.sheet].append(((top, column), (top + int(span[1]) - 1, column)))
    return ranges
