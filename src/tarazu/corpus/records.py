"""What every file format is read into: batches of rows with named cells, and their limits."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tarazu.errors import InputError, shortened, some_of

MAX_CHARACTERS = 20_000_000  # in one document, or one line of a file
BATCH_ROWS = 4096
_BATCH_CHARACTERS = 4_000_000

type Cells = Sequence[Any]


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
    """

    source: str
    rows: Sequence[str]
    names: Collection[str]
    cells: Callable[[str], Cells]
    folders: Sequence[tuple[str, ...]] = ()
    unread: Sequence[tuple[str, str]] = ()
    separator: str = ""

    def fault(self, index: int, cause: str) -> InputError:
        return InputError(f"{self.source}, row {self.rows[index]}: {cause}")


def text_records(source: str, documents: Sequence[tuple[str, str]]) -> Records:
    """Pairs of place and text, as a table whose one column is "text"."""
    texts = [text for _, text in documents]
    return Records(source, [row for row, _ in documents], ["text"], lambda _: texts)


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


def too_long(place: str) -> InputError:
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
        cell = [part for part in cell.values() if isinstance(part, str | list | dict)]
    if isinstance(cell, list | tuple):
        return "\n".join(filter(None, map(cell_text, cell)))
    return str(cell)


def listing(names: Iterable[str], most: int = 20) -> str:
    """Names for a message: quoted, and cut short where they are long or many."""
    return some_of([f'"{shortened(name, 40)}"' for name in names], most)
