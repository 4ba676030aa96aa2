"""What every file format is read into: batches of rows with named cells, and their limits."""

import math
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tarazu.errors import InputError, shortened, some_of

MAX_CHARACTERS = 20_000_000  # in one document, or one line of a file
MAX_UNPACKED_BYTES = 1_000_000_000  # of a workbook, or of a gzip that is loaded whole
MAX_CELLS = 50_000_000  # of a format that does not spell out its empty cells
BATCH_ROWS = 4096
_BATCH_CHARACTERS = 4_000_000
# What a node of rich text, such as {"type": "bold", "text": ...}, holds beside its words.
_MARKUP_KEYS = {"type", "_type", "id", "_key", "href", "url", "src", "style", "marks", "attrs"}
_MARKUP_KEYS |= {"language", "document_id", "markDefs", "format", "mode", "direction"}

type Cells = Sequence[Any]
type Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Records:
    """Some consecutive rows of one table.

    Attributes:
        source: The file or folder, as messages name it.
        rows: Each row's place there, such as "12" or "sport/a.txt".
        names: The columns.
        cells: Gives a column's cells, as typed in the file. Only those asked for are built.
        folders: For each row, the folders that lead to its file from the one that was named.
        unread: The place of each file or sheet that was passed over, with the reason.
        separator: What parts the cells, in delimited text.
        note: What the user should hear about how they were read.
    """

    source: str
    rows: Sequence[str]
    names: Collection[str]
    cells: Callable[[str], Cells]
    folders: Sequence[tuple[str, ...]] = ()
    unread: Sequence[tuple[str, str]] = ()
    separator: str = ""
    note: str = ""

    def fault(self, index: int, cause: str) -> InputError:
        """The error for `cause` in the row at `index` of this batch."""
        return InputError(f"{self.source}, row {self.rows[index]}: {cause}")


def text_records(source: str, documents: Sequence[tuple[str, str]]) -> Records:
    """Pairs of place and text, as a table whose one column is "text"."""
    texts = [text for _, text in documents]
    return Records(source, [row for row, _ in documents], ["text"], lambda _: texts)


def dict_records(
    source: str, rows: Sequence[tuple[str, dict[str, Any]]], names: Collection[str]
) -> Records:
    """Pairs of place and row, as a table of the columns `names`. A missing cell is None."""
    places = [place for place, _ in rows]
    return Records(source, places, names, lambda name: [row.get(name) for _, row in rows])


def with_unread(batches: Iterable[Records], unread: Sequence[tuple[str, str]]) -> Iterator[Records]:
    """The batches, of which the first also names what was passed over."""
    for records in batches:
        yield replace(records, unread=[*unread, *records.unread])
        unread = ()


def in_batches[T](items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Cut `items` into lists that stay small in memory, however long each item is."""
    batch: list[T] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if len(batch) == BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def too_large(source: str) -> InputError:
    """The error for a packed file that passes MAX_UNPACKED_BYTES."""
    return InputError(
        f"{source}: unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. If it is"
        " meant to, save it as CSV or JSON Lines, not packed."
    )


def too_long(place: str) -> InputError:
    """The error for a document or a line that passes MAX_CHARACTERS."""
    return InputError(
        f"{place}: longer than the limit of {MAX_CHARACTERS:,} characters for one document."
        " Shorten it, or split it into several."
    )


def cell_text(cell: Any) -> str:
    """A cell as a person would type it. A list or an object gives its texts, one to a line."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, dict):
        markup = _MARKUP_KEYS if _is_rich_text(cell) else ()
        parts = [p for k, p in cell.items() if k not in markup and isinstance(p, str | list | dict)]
        return "\n".join(filter(None, map(cell_text, parts)))
    if isinstance(cell, list | tuple):
        # Plain strings between styled ones are runs of one text, and may part inside a word.
        runs = any(map(_is_rich_text, cell)) and any(isinstance(part, str) for part in cell)
        return ("" if runs else "\n").join(filter(None, map(cell_text, cell)))
    return str(cell)


def _is_rich_text(cell: Any) -> bool:
    return isinstance(cell, dict) and ("type" in cell or "_type" in cell)


def listing(names: Iterable[str], most: int = 20) -> str:
    """Names for a message: quoted, and cut short where they are long or many."""
    return some_of([f'"{shortened(name, 40)}"' for name in names], most)
