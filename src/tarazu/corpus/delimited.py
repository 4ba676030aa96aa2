"""Delimited text: which separator it uses, and its rows, with stray quotes kept from harm."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, islice, pairwise

from tarazu.corpus.decoding import TextFile
from tarazu.corpus.header import LEADING_ROWS, Header, Row, find_header, grid_records, is_blank
from tarazu.corpus.records import MAX_CHARACTERS, Records, listing, too_long
from tarazu.errors import InputError

_SEPARATORS = "\t;|,؛، "  # a tie goes to the earlier, which is the rarer inside a cell
_SEPARATORS_IN_PROSE = "؛، "
_ID = re.compile(r"\s*([A-Za-z_-]*)(\d{1,18})\s*")
_QUOTED = re.compile(r'^ *"([^"]*)" *$')
_LONGEST_LABEL = 40
_MOST_LABELS = 1000
_MARKDOWN = re.compile(r"```\w*\s*|\|?[: ]*---+[: ]*\|[|: -]*+\s*")  # a fence, or a header's rule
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
        """How many columns the header has."""
        return len(self.header.names)

    @property
    def agreement(self) -> float:
        """The share of rows that are as wide as the header."""
        agree = [len(row) >= self.width and is_blank(row[self.width :]) for row in self.rows]
        return sum(agree) / len(agree) if agree else 1.0

    @property
    def fits(self) -> bool:
        """Whether most rows are as wide as a header of several columns."""
        return self.width > 1 and self.agreement >= 0.5

    @property
    def has_label_column(self) -> bool:
        """Whether every row starts or ends with one of a few short values, as labels are."""
        if not self.fits or self.agreement < 0.9 or self.separator in _SEPARATORS_IN_PROSE:
            return False
        return any(
            all(0 < len(cell) <= _LONGEST_LABEL for cell in cells)
            and len(set(cells)) <= 0.75 * len(cells)
            for cells in ([row[end] for row in self.rows] for end in (0, -1))
            if cells
        )

    @property
    def is_table(self) -> bool:
        """Whether a file that might be prose is a table."""
        names = self.header.names
        if self.width == 1:
            return self.header.known == self.header.start == 1
        # Prose has tabs only as indents.
        tabbed = self.separator == "\t" and self.agreement >= 0.9 and len(self.rows) > 1
        if tabbed and all(row[0] for row in self.rows):
            return True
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
            leading = list(islice(dropwhile(is_blank, reader), LEADING_ROWS))
            header = find_header(leading, expected)
            rows = [row for row in leading[header.start :] if not is_blank(row)]
            if rows and not sample.endswith("\n") and len(rows[-1]) < len(header.names):
                rows.pop()  # the sample stops inside it
            dialects.append(Dialect(separator, header, rows))
        if separator == "," and any(dialect.is_table and dialect.fits for dialect in dialects):
            break  # cutting every article at its spaces is slow
    return max(dialects, key=_score)


def _score(dialect: Dialect) -> tuple[int, bool, float]:
    # Spaces cut any title into words, some of them expected.
    doubtful = dialect.separator == " " and not dialect.fits
    return 0 if doubtful else dialect.header.known, dialect.fits, dialect.agreement


def delimited_records(
    file: TextFile, dialect: Dialect, expected: frozenset[str]
) -> Iterator[Records]:
    """Read `file` in batches, with the separator of `dialect`."""
    batches = grid_records(_rows(file.lines(), dialect, file.source), file.source, expected)
    return (replace(records, separator=dialect.separator) for records in batches)


def _rows(lines: Iterable[str], dialect: Dialect, source: str) -> Iterator[Row]:
    """Rows by CSV's quoting rules. A line that breaks them but has every cell is read literally."""
    taken: list[str] = []  # the lines of the row being read
    returned: deque[str] = deque()  # lines that a stray quote took, to be read again
    lines = iter(lines)
    ran_out, room = False, MAX_CHARACTERS

    def feed() -> Iterator[str]:
        nonlocal ran_out, room
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            if (room := room - len(line)) < 0:
                break
            yield line
        ran_out = True

    number, line_number = 0, 1
    reader = None
    endings: Counter[str] = Counter()  # the last cells, where they are few and short, as labels are
    while True:
        reader = reader or csv.reader(
            feed(), delimiter=dialect.separator, skipinitialspace=True, strict=True
        )
        number += 1
        try:
            cells = next(reader)
            broken = len(taken) > 1 and _swallows_rows(taken, cells, dialect)
        except StopIteration:
            return
        except csv.Error:
            broken = True
        if broken:
            place = f"{source}, row {number}" + f" (line {line_number})" * (line_number != number)
            if not _has_literal_quotes(taken, ran_out, dialect):
                raise _stray_quote(place, len(taken), ran_out, room < 0)
            cells = [_QUOTED.sub(r"\1", cell) for cell in _split(taken[0], dialect)]
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = None
        if cells and len(endings) < _MOST_LABELS:
            if not taken[-1].endswith(("\n", '"')):
                _refuse_cut_label(cells[-1], endings, f"{source}, row {number}")
            endings[cells[-1][:_LONGEST_LABEL]] += 1
        yield number, [] if _MARKDOWN.fullmatch(taken[0]) else cells
        line_number += len(taken)
        taken.clear()
        ran_out, room = False, MAX_CHARACTERS


def _refuse_cut_label(cell: str, above: Counter[str], place: str) -> None:
    """Refuse a file's last `cell`, with no line end, if it is new and starts a label `above` it."""
    if cell in above or not cell[:1].isalpha() or 2 * len(above) > above.total():
        return
    for label, rows in above.most_common():
        if rows > 1 and label.startswith(cell) and label.strip() != cell.strip():
            raise InputError(
                f"{place}: the file stops at {listing([cell])}, as if cut off inside"
                f" {listing([label])}. Copy it again or, if it is whole, end it with a line break."
            )


def _split(line: str, dialect: Dialect) -> list[str]:
    return line.removesuffix("\n").split(dialect.separator)


def _as_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """The cells of `lines` if there are several and each is as wide as the table, or else none."""
    if dialect.width < 2 or lines[0].count(dialect.separator) != dialect.width - 1:
        return []
    rows = [_split(line, dialect) for line in lines if line.strip()]
    return rows if len(rows) > 1 and all(len(row) == dialect.width for row in rows) else []


def _swallows_rows(lines: list[str], cells: list[str], dialect: Dialect) -> bool:
    """Whether `lines`, which are valid CSV for the one row `cells`, are rows of their own.

    A quoted cell may hold separators too, so equal widths are not enough: one column must also
    hold labels or consecutive ids.
    """
    rows = _as_rows(lines, dialect)
    if rows and len(cells) != dialect.width:
        return True
    for at, column in enumerate(zip(*rows, strict=True)):
        ids = [(found[1], int(found[2])) for found in map(_ID.fullmatch, column) if found]
        if len(ids) == len(column) and all(b == (a[0], a[1] + 1) for a, b in pairwise(ids)):
            return True
        usual = [row[at] for row in dialect.rows if len(row) == dialect.width]
        if len(set(usual)) == len(usual) > 2 and all(map(str.isdigit, usual)):
            continue  # ids, which any numbered list in a cell would match
        labels = {*usual, cells[at].strip()} - {""}
        least = len(column) / 2 if dialect.separator == "\t" else 1
        if sum(cell.strip() in labels for cell in column) > least:
            return True
    return False


def _has_literal_quotes(lines: list[str], ran_out: bool, dialect: Dialect) -> bool:
    """Whether the first of `lines` can only mean a whole row whose quotes are text."""
    if len(lines) == 1:
        return not ran_out and len(_split(lines[0], dialect)) == dialect.width
    rows = _as_rows(lines[:LEADING_ROWS], dialect) if dialect.separator == "\t" else []
    return bool(rows) and (all(row[0] for row in rows) or not rows[0][0])  # else a tab is an indent


def _stray_quote(place: str, lines: int, ran_out: bool, past_limit: bool) -> InputError:
    if past_limit:
        return too_long(f"{place}, where a quote may never close")
    if ran_out:
        cause = "a quote opens and never closes, so the file is cut off or the quote is stray"
    elif lines > 1:
        cause = f"a stray quote joins {lines:,} lines into one row"
    else:
        cause = "a quoted cell has a stray quote inside it"
    return InputError(f'{place}: {cause}. Inside a quoted cell, write a quote as "".')
