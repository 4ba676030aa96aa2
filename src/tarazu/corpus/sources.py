"""The one way in for every reader: a file, a folder or standard input, as batches of records."""

import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from tarazu.corpus.folders import folder_records
from tarazu.corpus.formats import file_records, piped_records
from tarazu.corpus.json_records import parsed_records
from tarazu.corpus.names import KNOWN_NAMES, name_keys
from tarazu.corpus.records import Location, Records
from tarazu.errors import InputError

type Source = Location | BinaryIO | list[Any]


def read_records(
    source: Source, named: Sequence[str], prose: bool = False, whole: bool = False
) -> Generator[Records]:
    """Read `source` in batches of rows.

    Args:
        source: A file, a folder, an open stream of bytes, or JSON rows that are already parsed.
        named: Columns that the user named, which help to find the header.
        prose: Whether plain text is read too: a file as one document, a stream as one to a line.
        whole: Whether the caller keeps every batch, so that a gzip's size must be limited.
    """
    if isinstance(source, list):
        return parsed_records(source, "The request")
    expected = KNOWN_NAMES | name_keys(",".join(named))
    if not isinstance(source, str | os.PathLike):
        return piped_records(source, expected)
    if not os.fspath(source):
        raise InputError("The path to read is empty. Name a file or a folder.")
    path = Path(source).expanduser()
    if path.is_dir():
        return folder_records(path, expected, whole)
    return file_records(path, expected, prose, whole)


def read_all_records(path: Location, named: Sequence[str]) -> list[Records]:
    """Every batch of the file or folder at `path`: at least one, or an InputError."""
    batches = list(read_records(path, named, whole=True))
    if not batches:
        raise InputError(f"{path}: has no rows. It is empty, or holds only a header.")
    return batches
