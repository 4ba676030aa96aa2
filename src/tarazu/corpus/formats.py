"""Telling a file's format from its first bytes, and reading it as records."""

import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tarazu.corpus.decoding import SAMPLE_BYTES, TextFile
from tarazu.corpus.delimited import delimited_records, sniff
from tarazu.corpus.json_records import json_records, looks_like_json
from tarazu.corpus.parquet import parquet_records
from tarazu.corpus.records import Records, in_batches, text_records
from tarazu.corpus.workbooks import workbook_records
from tarazu.errors import InputError

_JSON_LINES = {".jsonl", ".ndjson", ".jl"}
_DELIMITED = {".csv", ".tsv", ".tab", ".psv", ".dat", ".data"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_PARQUET = {".parquet", ".pq"}
TABLE_SUFFIXES = {".json"} | _JSON_LINES | _DELIMITED | _WORKBOOKS | _PARQUET
_ARCHIVES = {".zip", ".tar", ".tgz", ".rar", ".7z", ".bz2", ".xz", ".zst"}
_OTHER_FORMATS = {".pdf", ".doc", ".docx", ".rtf", ".xml", ".db", ".sqlite", ".pkl", ".feather"}

_GZIP_START, _PARQUET_START = b"\x1f\x8b", b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1")


def suffix_of(name: str) -> str:
    """The ending that names the format, under any compression."""
    _, dot, suffix = name.lower().removesuffix(".gz").rpartition(".")
    return dot + suffix if dot else ""


@contextmanager
def opened(path: Path | str, buffer: int = io.DEFAULT_BUFFER_SIZE) -> Iterator[io.BufferedReader]:
    try:
        file: io.BufferedReader = io.BufferedReader(io.FileIO(path), buffer)
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file or folder.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    with file:
        yield file


def file_records(path: Path, expected: frozenset[str], prose: bool) -> Generator[Records]:
    """Read a file. With `prose`, a text that is no table is one document."""
    suffix = suffix_of(path.name)
    with opened(path) as file:
        if suffix in _ARCHIVES:
            raise InputError(f"{path}: an archive. Unpack it, and name the folder.")
        if suffix in _OTHER_FORMATS:
            raise InputError(
                f"{path}: {suffix} files are not read. Save it as JSON Lines, CSV, xlsx, Parquet"
                " or plain text."
            )
        yield from _records(file, str(path), suffix, expected, path.name if prose else None)


def piped_records(stream: BinaryIO, expected: frozenset[str]) -> Generator[Records]:
    """Read standard input, where a text that is no table holds one document to a line."""
    return _records(stream, "standard input", "", expected, "")


def _records(
    stream: Any, source: str, suffix: str, expected: frozenset[str], prose: str | None
) -> Generator[Records]:
    """`prose` is the name of the one document that plain text is, or "" for one to a line."""
    with ExitStack() as stack:
        # A buffer this large lets a pipe's start be looked at, and still be read afterwards.
        file = io.BufferedReader(stream, SAMPLE_BYTES)
        stack.callback(file.detach)  # the stream is its owner's to close
        head = file.peek(8)
        if head.startswith(_GZIP_START):
            try:
                unpacked = stack.enter_context(gzip.open(file))
                yield from _records(unpacked, source, suffix, expected, prose)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InputError(f"{source}: cut off or damaged. Copy it again.") from error
        elif head.startswith(_PARQUET_START) or suffix in _PARQUET:
            yield from parquet_records(_seekable(file, stack), source)
        elif head.startswith(_WORKBOOK_STARTS):
            yield from workbook_records(_seekable(file, stack), source, expected)
        else:
            text = stack.enter_context(TextFile(file, source))
            yield from _text_records(text, suffix, expected, prose)


def _seekable(file: io.BufferedReader, stack: ExitStack) -> Any:
    if file.seekable():
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


def _text_records(
    file: TextFile, suffix: str, expected: frozenset[str], prose: str | None
) -> Iterator[Records]:
    if suffix in _WORKBOOKS and file.sample.lstrip().startswith("<"):
        raise InputError(
            f"{file.source}: a web page or XML under a workbook's name. Open it in a spreadsheet,"
            " and save it as .xlsx."
        )
    named_json = suffix == ".json" or suffix in _JSON_LINES
    if named_json or (suffix not in _DELIMITED and looks_like_json(file.sample)):
        yield from json_records(file, expected, by_line=suffix in _JSON_LINES)
        return
    dialect = sniff(file.sample, expected)
    if prose is None or suffix in TABLE_SUFFIXES or dialect.is_table:
        yield from delimited_records(file, dialect, expected)
    elif prose:
        yield text_records(file.source, [(prose, file.document())])
    else:
        lines = ((str(number), line) for number, line in enumerate(file.lines(), 1))
        for batch in in_batches(lines, lambda line: len(line[1])):
            yield text_records(file.source, batch)
