"""Writing files whole or not at all."""

import csv
import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, TextIO

from tarazu.errors import InputError

if sys.platform != "win32":
    import fcntl

# A spreadsheet runs a cell that opens with one of these as a formula. The apostrophe is here so
# that escaping can be undone.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded.

    Each call has its own scratch file, so of two runs with one output the later to finish wins,
    whole. An existing file keeps its permissions, and a new one follows the umask.
    """
    if path.is_dir():
        raise InputError(f"{path}: cannot be written, because it is a folder.")
    if path.exists() and not path.is_file():  # a pipe or a device, which holds nothing to lose
        yield path
        return
    path = path.resolve() if path.is_symlink() else path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch, lock = _new_scratch(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
    try:
        with lock:
            yield scratch
            if sys.platform == "win32":
                lock.close()  # Windows renames no open file
            elif path.exists():
                _copy_permissions(path, scratch)
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _new_scratch(path: Path) -> tuple[Path, BinaryIO]:
    """Create and lock a file beside `path`, after removing those that killed runs left unlocked."""
    prefix = f".{path.name[:50]}"  # the whole name must fit in 255 bytes
    is_scratch = re.compile(rf"{re.escape(prefix)}(\.[0-9a-f]{{16}})?\.partial").fullmatch
    with suppress(PermissionError):
        for old in [file for file in path.parent.iterdir() if is_scratch(file.name)]:
            with suppress(OSError):
                _remove_unless_locked(old)
    mode = 0o600 if path.exists() else 0o666
    while True:
        scratch = path.with_name(f"{prefix}.{os.urandom(8).hex()}.partial")
        lock = os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb")
        if sys.platform != "win32":
            with suppress(OSError):  # on a file system with no locks, nothing is removed either
                fcntl.flock(lock, fcntl.LOCK_EX)
        if scratch.exists():  # another run may have removed it before it was locked
            return scratch, lock
        lock.close()


def _remove_unless_locked(scratch: Path) -> None:
    if sys.platform == "win32":
        scratch.unlink()  # which fails on an open file
    else:
        with scratch.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            scratch.unlink()


def _copy_permissions(source: Path, target: Path) -> None:
    """The owner, group, mode and access list. No other group inherits the old one's rights."""
    old = source.stat()
    with suppress(OSError):
        os.chown(target, -1, old.st_gid)
        os.chown(target, old.st_uid, -1)
    with suppress(OSError):  # some shares and memory cards have no permissions to set
        if target.stat().st_gid == old.st_gid:
            shutil.copystat(source, target)
            os.utime(target)
        else:
            target.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)


def would_change(output: Path | int, source: Path | int) -> bool:
    """Whether writing to `output` would change `source`, a file or a folder of files.

    Each is a path, or the descriptor of a standard stream. Links of both kinds are seen through.
    """
    members: Iterable[Path | int] = [source]
    if isinstance(source, Path):
        if isinstance(output, Path) and output.resolve().is_relative_to(source.resolve()):
            return True
        members = source.rglob("*") if source.is_dir() else members
    written = _file_identity(output)
    return written is not None and written in map(_file_identity, members)


def _file_identity(file: Path | int) -> tuple[int, int] | None:
    """Device and inode. None for a terminal or /dev/null, which may be both input and output."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def write_text(path: Path, text: str) -> None:
    """Write `text` as UTF-8, with its line ends as they are."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    """Write `value` as indented JSON. NaN and infinity are errors."""
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    """The value in a JSON file."""
    return json.loads(path.read_bytes())


def escape_cell(text: str) -> str:
    """Keep a spreadsheet from running `text` as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unescape_cell(cell: str) -> str:
    """The inverse of `escape_cell`."""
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
