"""Refusing a workbook that would fill the memory, before it is loaded.

calamine allocates the whole rectangle around a sheet's cells and copies a shared string into each
cell that shows it, so a small file can need gigabytes. It aborts the process when they run out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from tarazu.corpus.ods import ods_cells
from tarazu.corpus.records import MAX_CELLS, MAX_UNPACKED_BYTES, too_large
from tarazu.errors import InputError

_FEW_CELLS = 2_000_000  # a rectangle of this size may be as empty as it likes
_SPARSEST = 20  # a larger one has a value in one cell of this many

_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[ >/]")
# A cell that is not empty: its column, its row, and its index among the shared strings.
_XLSX_CELL = re.compile(
    rb"<(?:\w+:)?c(?=[\s>])(?:(?=[^<>]*?\sr=.([A-Z]{1,3})(\d{1,10}))|)"
    rb"(?:(?=[^<>]*?\st=.s\b[^<>]*+>\s*+<(?:\w+:)?v>(\d{1,10})<)|)[^<>]*+(?<!/)>(?!</)"
)

# Cells that are alike: their sheet, last row, last column, number, and bytes once copied.
type Block = tuple[str, int, int, int, int]


@dataclass
class _Extent:
    filled: int = 0
    lowest: tuple[int, int] = 0, 0  # row and column, from 1
    widest: tuple[int, int] = 0, 0


def refuse_oversized(archive: ZipFile, source: str) -> None:
    """Raise an InputError if the workbook `archive`, or a visible sheet, is past a limit."""
    # zipfile stops at each part's declared size, so a part that lies about it is an error.
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large(source)
    names = archive.namelist()
    if "content.xml" in names:
        _check(_ods_blocks(archive.read("content.xml")), source)
    elif "xl/workbook.xml" in names:
        _check(_xlsx_blocks(archive), source)


def _check(blocks: Iterator[Block], source: str) -> None:
    text = 0
    extents: dict[str, _Extent] = defaultdict(_Extent)
    for sheet, row, column, cells, size in blocks:
        if (text := text + size) > MAX_UNPACKED_BYTES:
            raise too_large(source)
        extent = extents[sheet]
        extent.filled += cells
        if row > extent.lowest[0]:
            extent.lowest = row, column
        if column > extent.widest[1]:
            extent.widest = row, column
    total = 0
    for sheet, extent in extents.items():
        height, width = extent.lowest[0], extent.widest[1]
        if height * width > max(_FEW_CELLS, _SPARSEST * extent.filled):
            far = dict.fromkeys([_address(*extent.lowest), _address(*extent.widest)])
            raise InputError(
                f"{source}, sheet {sheet}: a stray cell stretches its {extent.filled:,} values over"
                f" {height:,} rows and {width:,} columns, as far as {' and '.join(far)}. Delete"
                " what lies outside the table, and save it again."
            )
        if (total := total + height * width) > MAX_CELLS:
            raise InputError(f"{source}: passes the limit of {MAX_CELLS:,} cells. Save it as CSV.")


def _address(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def _xlsx_blocks(archive: ZipFile) -> Iterator[Block]:
    parts = {name.lower(): name for name in archive.namelist()}
    sizes = []
    if shared := parts.get("xl/sharedstrings.xml"):
        starts = (found.start() for found in _SHARED_STRING.finditer(archive.read(shared)))
        ends = chain(starts, [archive.getinfo(shared).file_size])
        sizes = [end - start for start, end in pairwise(ends)]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    columns: dict[bytes, int] = {}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = parts.get("xl/" + targets.get(link, "").lstrip("/").removeprefix("xl/"))
        if not part or sheet.get("state", "visible") != "visible":
            continue
        name = sheet.get("name", "")
        for cell in _XLSX_CELL.finditer(archive.read(part)):
            letters, row, string = cell.groups(b"")
            if letters not in columns:
                columns[letters] = sum((c - 64) * 26**at for at, c in enumerate(letters[::-1]))
            size = sizes[int(string)] if string and int(string) < len(sizes) else 0
            yield name, int(row or 0), columns[letters], 1, size


def _ods_blocks(content: bytes) -> Iterator[Block]:
    for cell in ods_cells(content):
        yield cell.sheet, cell.row, cell.column, cell.copies, cell.copies * cell.size
