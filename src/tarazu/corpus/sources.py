"""The one way in for every reader: a file, a folder or standard input, as batches of records."""

import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import BinaryIO

from tarazu.corpus.folders import folder_records
from tarazu.corpus.formats import file_records, piped_records
from tarazu.corpus.names import KNOWN_NAMES, name_key
from tarazu.corpus.records import Records
from tarazu.errors import InputError

type Location = str | os.PathLike[str]


def read_records(
    source: Location | BinaryIO, named: Sequence[str], prose: bool = False
) -> Generator[Records]:
    """Read `source`, whose header may hold the columns `named`. `prose` allows plain text."""
    expected = KNOWN_NAMES | {name_key(part) for name in named for part in name.split(",")}
    if not isinstance(source, str | os.PathLike):
        return piped_records(source, expected)
    if not os.fspath(source):
        raise InputError("The path to read is empty. Name a file or a folder.")
    path = Path(source).expanduser()
    if path.is_dir():
        return folder_records(path, expected)
    return file_records(path, expected, prose)


def read_all_records(path: Location, named: Sequence[str]) -> list[Records]:
    batches = list(read_records(path, named))
    if not batches:
        raise InputError(f"{path}: has no rows. It is empty, or holds only a header.")
    return batches
