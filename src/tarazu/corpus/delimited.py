"""Delimited text: which separator it uses, and its rows, with stray quotes kept from harm."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from tarazu.corpus.decoding import TextFile
from tarazu.corpus.header import LEADING_ROWS, Header, Row, find_header, grid_records, is_blank
from tarazu.corpus.records import MAX_CHARACTERS, Records, too_long
from tarazu.errors import InputError

_SEPARATORS = "\t;|,؛، "  # a tie goes to the earlier, which is the rarer inside a cell
_SEPARATORS_IN_PROSE = "؛، "
_QUOTED = re.compile(r'^ *"([^"]*)" *$')
_IDENTIFIER = re.compile(r"[\w.-]{0,30}")


@dataclass(frozen=True)
class Dialect:
    """How the start of a file reads with one separator.

    Attributes:
        header: The header that this separator gives.
        rows: The leading rows below it.
    """

    separator: str
    header: Header
    rows: list[list[str]]

    @property
    def width(self) -> int:
        return len(self.header.names)

    @property
    def agreement(self) -> float:
        """The share of rows that are as wide as the header."""
        agree = [len(row) >= self.width and is_blank(row[self.width :]) for row in self.rows]
        return sum(agree) / len(agree) if agree else 1.0

    @property
    def fits(self) -> bool:
        return self.width > 1 and self.agreement >= 0.5

    @property
    def is_table(self) -> bool:
        """Whether a file that might be prose is a table."""
        names = self.header.names
        if self.width == 1:
            return self.header.known == self.header.start == 1
        if not self.fits or any(len(name.split()) > 4 for name in names):
            return False
        if self.separator in _SEPARATORS_IN_PROSE:
            return self.header.known == self.width and self.header.start == 1
        named = all(map(_IDENTIFIER.fullmatch, names))
        return self.header.known > 0 or (named and self.agreement == 1 and len(self.rows) > 1)


def sniff(sample: str, expected: frozenset[str]) -> Dialect:
    """The separator that gives even rows under a header with the most expected names."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    dialects: list[Dialect] = []
    for separator in _SEPARATORS:
        if separator in sample or not dialects:
            reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
            leading = list(islice(reader, LEADING_ROWS))
            header = find_header(leading, expected)
            rows = [row for row in leading[header.start :] if not is_blank(row)]
            if rows and not sample.endswith("\n") and len(rows[-1]) < len(header.names):
                rows.pop()  # the sample stops inside it
            dialects.append(Dialect(separator, header, rows))
        if separator == "," and any(dialect.is_table and dialect.fits for dialect in dialects):
            break  # cutting every article at its spaces is slow
    return max(dialects, key=_merit)


def _merit(dialect: Dialect) -> tuple[int, bool, float]:
    # Spaces cut any title into words, some of them expected.
    doubtful = dialect.separator == " " and not dialect.fits
    return 0 if doubtful else dialect.header.known, dialect.fits, dialect.agreement


def delimited_records(
    file: TextFile, dialect: Dialect, expected: frozenset[str]
) -> Iterator[Records]:
    batches = grid_records(_rows(file.lines(), dialect, file.source), file.source, expected)
    return (replace(records, separator=dialect.separator) for records in batches)


def _rows(lines: Iterable[str], dialect: Dialect, source: str) -> Iterator[Row]:
    """Rows as CSV quoting has them. A whole row that breaks those rules is taken as typed."""
    taken: list[str] = []  # the lines of the row being read
    returned: deque[str] = deque()
    lines = iter(lines)

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number, line_number = 0, 1
    reader = None
    while True:
        reader = reader or csv.reader(
            feed(), delimiter=dialect.separator, skipinitialspace=True, strict=True
        )
        number += 1
        try:
            cells = next(reader, None)
            if len(taken) > 1 and _swallows_rows(taken, dialect):
                raise csv.Error("swallows")
        except csv.Error as error:
            place = f"{source}, row {number}" + f" (line {line_number})" * (line_number != number)
            cells = _as_typed(taken, str(error), dialect, place)
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = None
        if cells is None:
            return
        yield number, cells
        line_number += len(taken)
        taken.clear()


def _split(line: str, dialect: Dialect) -> list[str]:
    return line.removesuffix("\n").split(dialect.separator)


def _swallows_rows(lines: list[str], dialect: Dialect) -> bool:
    """Whether the lines inside a pair of quotes are rows of their own."""
    if dialect.width < 2 or lines[0].count(dialect.separator) != dialect.width - 1:
        return False
    rows = [_split(line, dialect) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) != dialect.width for row in rows):
        return False
    if dialect.separator == "\t" and all(row[0] for row in rows):  # a leading tab is an indent
        return True
    # Prose holds commas too, so ask for more: a column of labels, or of running numbers.
    for at, cells in enumerate(zip(*rows, strict=True)):
        usual = {row[at] for row in dialect.rows if len(row) == dialect.width} - {""}
        if sum(cell.strip() in usual for cell in cells) > 1:
            return True
        with suppress(ValueError):
            if all(int(later) == int(earlier) + 1 for earlier, later in pairwise(cells)):
                return True
    return False


def _as_typed(lines: list[str], fault: str, dialect: Dialect, place: str) -> list[str]:
    """The first line's cells with their quotes as text, where that can be the only meaning."""
    cells = _split(lines[0], dialect)
    whole = len(cells) == dialect.width
    unquoted_table = dialect.separator == "\t" and _swallows_rows(lines[:LEADING_ROWS], dialect)
    if whole and (unquoted_table or (len(lines) == 1 and "expected after" in fault)):
        return [_QUOTED.sub(r"\1", cell) for cell in cells]
    if "limit" in fault:
        raise too_long(f"{place}, where a quote may never close")
    if "end of data" in fault:
        cause = "a quote opens and never closes, so the file is cut off or the quote is stray"
    elif len(lines) > 1:
        cause = f"a stray quote joins {len(lines):,} lines into one row"
    else:
        cause = "a quoted cell has a stray quote inside it"
    raise InputError(f'{place}: {cause}. Inside a quoted cell, write a quote as "".')
