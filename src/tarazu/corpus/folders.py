"""A folder as one table: a document in each file, or tables that have the same columns."""

import os
import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

from tarazu.corpus.decoding import SAMPLE_BYTES, TextFile, read_document
from tarazu.corpus.delimited import sniff
from tarazu.corpus.formats import TABLE_SUFFIXES, file_records, opened, suffix_of
from tarazu.corpus.json_records import looks_like_json
from tarazu.corpus.names import name_key
from tarazu.corpus.records import Records, in_batches, listing, text_records, with_unread
from tarazu.errors import InputError
from tarazu.parallel import progress

_DOCUMENT_SUFFIX = re.compile(r"|\.(txt|text|md|html?|\d+)")
_SYSTEM_NAME = re.compile(
    r"\..*|~\$.*|.*~|.*\.dvc|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r|_success"
    r"|\$recycle\.bin|system volume information|@eadir",
    re.IGNORECASE | re.DOTALL,
)
_NOTES = re.compile(r"(readme|licen[cs]e|changelog)(\.\w+)?", re.IGNORECASE)

type Parts = tuple[str, ...]  # a file's path inside the folder


def folder_records(folder: Path, expected: frozenset[str]) -> Generator[Records]:
    """Read the documents or the tables, whichever are more. The other files are named as unread."""
    files = list(_files(folder, (), frozenset()))
    content = [parts for parts in files if not _NOTES.fullmatch("/".join(parts))]
    tables = [parts for parts in content if suffix_of(parts[-1]) in TABLE_SUFFIXES]
    documents = [parts for parts in content if _DOCUMENT_SUFFIX.fullmatch(_last_suffix(parts))]
    if documents and not tables and _is_table(folder.joinpath(*documents[0]), expected):
        tables, documents = documents, []
    if len(documents) > len(tables):
        read, kind, batches = documents, "text file", _documents(folder, documents)
    elif tables:
        read, kind, batches = tables, "table", _tables(folder, tables, expected)
    else:
        raise InputError(f"{folder}: holds no text files and no tables.")
    others = sorted(set(content) - set(read))
    unread = [(_place(parts), f"not a {kind}, as the other files are") for parts in others]
    yield from with_unread(batches, unread)


def _files(folder: Path, inside: Parts, above: frozenset[Path]) -> Iterator[Parts]:
    """Every file below `folder`, in order of name, but for hidden and system files."""
    if (real := folder.resolve()) in above:
        return  # a link back to a folder that is being listed
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from error
    for entry in entries:
        if _SYSTEM_NAME.fullmatch(entry.name):
            continue
        if entry.is_dir():
            yield from _files(Path(entry), (*inside, entry.name), above | {real})
        elif entry.is_file() or entry.is_symlink():
            yield *inside, entry.name


def _last_suffix(parts: Parts) -> str:
    return os.path.splitext(parts[-1])[1].lower()  # noqa: PTH122


def _place(parts: Parts) -> str:
    return "/".join(_readable(parts))


def _readable(parts: Parts) -> Parts:
    """The same names in any locale."""
    return tuple(os.fsencode(part).decode(errors="backslashreplace") for part in parts)


def _is_table(path: Path, expected: frozenset[str]) -> bool:
    with opened(path, SAMPLE_BYTES) as file, TextFile(file, str(path)) as text:
        dialect = sniff(text.sample, expected)
        return looks_like_json(text.sample) or (dialect.is_table and dialect.header.known > 1)


def _documents(folder: Path, files: list[Parts]) -> Iterator[Records]:
    def read(parts: Parts) -> tuple[Parts, str]:
        path = os.sep.join((str(folder), *parts))  # noqa: PTH118 (a Path costs as much as the read)
        with opened(path) as file:
            return _readable(parts), read_document(file, path)

    for batch in in_batches(map(read, progress(files, "Reading")), lambda file: len(file[1])):
        records = text_records(str(folder), [("/".join(parts), text) for parts, text in batch])
        yield replace(records, folders=[parts[:-1] for parts, _ in batch])


def _tables(folder: Path, files: list[Parts], expected: frozenset[str]) -> Iterator[Records]:
    columns: dict[str, str] = {}
    for parts in progress(files, "Reading"):
        path, place = folder.joinpath(*parts), _place(parts)
        for records in file_records(path, expected, prose=False):
            own = {name_key(name): name for name in records.names}
            # One may lack some of the other's columns, as JSON rows and unlabelled files do.
            if own.keys() - columns.keys() and columns.keys() - own.keys():
                raise InputError(
                    f"{path}: has the columns {listing(records.names)}, but the tables before it"
                    f" have {listing(columns.values())}. Move it out, or name one file."
                )
            columns = own | columns
            yield replace(
                records,
                source=str(folder),
                rows=[f"{place}:{row}" for row in records.rows],
                unread=[(f"{place}:{sheet}", reason) for sheet, reason in records.unread],
                folders=[_readable(parts[:-1])] * len(records.rows),
            )
