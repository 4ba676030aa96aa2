"""A workbook as one table: the sheets that hold it, with merged cells read as they look."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, dropwhile
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from tarazu.corpus.header import LEADING_ROWS, find_header, grid_records, is_blank
from tarazu.corpus.names import FIELD_NAMES, ID_NAMES, KNOWN_NAMES, name_key
from tarazu.corpus.ods import Range, merged_ranges
from tarazu.corpus.records import Records, cell_text, with_unread
from tarazu.corpus.workbook_limits import refuse_oversized
from tarazu.errors import InputError

type Grid = list[list[Any]]


def workbook_records(file: IO[bytes], source: str, expected: frozenset[str]) -> Iterator[Records]:
    """The visible sheet with the most expected names, and every other that continues its table."""
    sheets = _visible_sheets(file, source)
    tops = {name: list(dropwhile(is_blank, rows))[:LEADING_ROWS] for name, rows in sheets.items()}
    headers = {name: find_header(rows, expected) for name, rows in tops.items()}
    best = min(sheets, key=lambda name: (-headers[name].known, -len(sheets[name])), default="")
    columns = {name: set(map(name_key, filter(None, headers[name].names))) for name in sheets}
    # A summary or a list of sections may share a title and a label, but not a body.
    bodies = FIELD_NAMES["body"].keys() | (expected - KNOWN_NAMES)
    roles = expected - ID_NAMES.keys() - FIELD_NAMES["tags"].keys()

    def continues(name: str) -> bool:
        differing = columns[name] ^ columns[best]
        return not differing or (bool(columns[best] & bodies) and differing.isdisjoint(roles))

    chosen = list(filter(continues, sheets))
    unread = [
        (f"sheet {name}", "not the columns of the sheet that is read")
        for name in sheets
        if columns[name] and name not in chosen
    ]
    tables = (
        grid_records(enumerate(sheets[name], 1), source, expected, f"{name}:" * (len(chosen) > 1))
        for name in chosen
    )
    return with_unread(chain.from_iterable(tables), unread)


def _visible_sheets(file: IO[bytes], source: str) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    wanted = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    ods_merges = None
    try:
        if file.read(2) == b"PK":
            with ZipFile(file) as archive:
                refuse_oversized(archive, source)
                if "content.xml" in archive.namelist():
                    ods_merges = merged_ranges(archive.read("content.xml"))
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            names = [s.name for s in workbook.sheets_metadata if (s.typ, s.visible) == wanted]
            sheets = {}
            for name in names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
                merged = sheet.merged_cell_ranges if ods_merges is None else ods_merges[name]
                sheets[name] = _with_merges(sheet.to_python(skip_empty_area=False), merged or [])
            return sheets
    except (CalamineError, BadZipFile, ParseError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{source}: not a workbook that can be opened ({error}). It may be cut off or locked"
            " with a password: save it again as .xlsx."
        ) from error


def _with_merges(rows: Grid, merged: list[Range]) -> Grid:
    """A cell that is merged downwards, such as a section's, stands in each row that it spans."""
    below_top = {
        (row, column): top
        for (top, column), (bottom, _) in merged
        for row in range(top + 1, min(bottom + 1, len(rows)))
        if column < len(rows[row]) and not is_blank(rows[row])
    }

    @cache
    def longest_beside(top: int, column: int) -> int:
        others = (at for at in range(len(rows[top])) if at != column)
        return max(others, key=lambda at: len(cell_text(rows[top][at])), default=column)

    for (row, column), top in below_top.items():
        # If the longest other cell spans the row too, the row only makes one article taller.
        if (row, longest_beside(top, column)) not in below_top:
            rows[row][column] = rows[top][column]
    return rows
