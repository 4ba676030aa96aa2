"""Writing files whole or not at all."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from tarazu.errors import InputError

# A spreadsheet runs a cell that opens with one of these as a formula. The apostrophe is here so
# that escaping can be undone.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    if path.is_dir():
        raise InputError(f"{path}: cannot be written, because it is a folder.")
    if path.exists() and not path.is_file():  # a pipe or a device, which holds nothing to lose
        yield path
        return
    path = path.resolve() if path.is_symlink() else path
    # A fixed name, so that the next run clears up after a killed one.
    scratch = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def escape_cell(text: str) -> str:
    """Keep a spreadsheet from running `text` as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unescape_cell(cell: str) -> str:
    return cell.removeprefix("'")


def write_rows(file: TextIO, rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV rows in which text stays text."""
    # csv quotes a cell for "\r" only if its lines end in one, and git wants "\n" alone.
    unix_lines = SimpleNamespace(write=lambda line: file.write(f"{line[:-2]}\n"))
    csv.writer(unix_lines).writerows(
        [escape_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def write_csv(path: Path, rows: Iterable[Sequence[Any]], encoding: str = "utf-8") -> None:
    """Write `rows`, the header first. Excel needs the encoding `utf-8-sig` to show Persian."""
    with replacing(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        write_rows(file, rows)


def write_columns(path: Path, columns: dict[str, Any]) -> None:
    """Write NumPy columns as plot data, rounded so that another CPU gives the same file."""
    values = (column.round(4).tolist() for column in columns.values())
    write_csv(path, [list(columns), *zip(*values, strict=True)])
