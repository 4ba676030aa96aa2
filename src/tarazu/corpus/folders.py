"""A folder as one table: a document in each file, or tables that have the same columns."""

import io
import os
import re
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tarazu.corpus.decoding import SAMPLE_BYTES, TextFile, opened, read_document
from tarazu.corpus.delimited import sniff
from tarazu.corpus.formats import (
    DOCUMENT_SUFFIX,
    TABLE_SUFFIXES,
    file_records,
    reader_for,
    suffix_of,
)
from tarazu.corpus.names import name_key
from tarazu.corpus.records import Cells, Records, in_batches, listing, text_records, with_unread
from tarazu.errors import InputError
from tarazu.parallel import progress

_SYSTEM_NAME = re.compile(
    r"\..*|~\$.*|.*~|.*\.dvc|__macosx|__pycache__|thumbs\.db|desktop\.ini|icon\r"
    r"|_success|_(common_)?metadata|\$recycle\.bin|system volume information|@eadir",
    re.IGNORECASE | re.DOTALL,
)
_NOTES = re.compile(r"(readme|licen[cs]e|changelog)(\.\w+)?", re.IGNORECASE)
_SPLIT = re.compile(r"(?i)(?<![a-z])(train(ing)?|dev|e?val(id(ation)?)?|test(ing)?)(?![a-z])")
_NO_CLASS = re.compile(rf"{_SPLIT.pattern}|\d|\b(copy|part)\b")
_PARTITION = re.compile(r"(\w[\w %.-]*)=(.*)")  # as Hive, Spark and pyarrow name folders
_SHARD = re.compile(
    r"(.*-)\d{5}(-of-(\d{5}))"
)  # as Hugging Face and Beam name the parts of a table
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"

type Parts = tuple[str, ...]  # a file's path inside the folder


def folder_records(folder: Path, expected: frozenset[str], whole: bool) -> Generator[Records]:
    """Read the documents or the tables, whichever are more. The other files are named as unread.

    `expected` and `whole` are as in `file_records`.
    """
    files = list(_files(folder, (), frozenset()))
    content = [parts for parts in files if not _NOTES.fullmatch("/".join(parts))]
    tables = [parts for parts in content if suffix_of(parts[-1]) in TABLE_SUFFIXES]
    documents = [parts for parts in content if DOCUMENT_SUFFIX.fullmatch(_last_suffix(parts))]
    if documents and not tables and _is_table(folder.joinpath(*documents[0]), expected):
        tables, documents = documents, []
    if not tables and not documents:  # beside other files, XML is rarely a feed
        tables = [parts for parts in content if suffix_of(parts[-1]) == ".xml"]
    if len(documents) > len(tables):
        read, kind, batches = documents, "text file", _documents(folder, documents, expected)
    elif tables:
        read, kind, batches = tables, "table", _tables(folder, tables, expected, whole)
    elif content:
        raise InputError(
            f"{folder}: its files end in {listing(sorted(set(map(_last_suffix, content))), 5)},"
            " and those are not read. Documents end in .txt, .md or .html, or have no suffix."
            f" Tables end in {' '.join(sorted(TABLE_SUFFIXES))}. Rename or convert them."
        )
    else:
        raise InputError(f"{folder}: holds no text files and no tables.")
    others = sorted(set(content) - set(read))
    unread = [(_place(parts), f"not a {kind}, as the other files are") for parts in others]
    yield from with_unread(batches, [*unread, *_missing_shards(read)])


def _missing_shards(files: list[Parts]) -> Iterator[tuple[str, str]]:
    shards = filter(None, (_SHARD.match(_place(parts)) for parts in files if "-of-" in parts[-1]))
    for (name, count), found in Counter((f"{s[1]}*{s[2]}", int(s[3])) for s in shards).items():
        if found < count:
            yield name, f"{count - found:,} of {count:,} shards are not in the folder"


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
    with opened(path) as file:
        head: Any = io.BytesIO(file.read(SAMPLE_BYTES))
    with TextFile(io.BufferedReader(head, SAMPLE_BYTES), str(path)) as text:
        if reader_for(text.sample, text.source, path.suffix.lower(), expected):
            return True
        dialect = sniff(text.sample, expected)
        return (dialect.is_table and dialect.header.known > 1) or dialect.has_label_column


def _documents(folder: Path, files: list[Parts], expected: frozenset[str]) -> Iterator[Records]:
    def read(parts: Parts) -> tuple[Parts, str]:
        path = os.sep.join((str(folder), *parts))  # noqa: PTH118 (a Path costs as much as the read)
        with opened(path) as file:
            text = read_document(file, path)
        suffix = _last_suffix(parts)
        # Every format opens in ASCII, so most Persian files need no check.
        if text[:1].isascii() and reader_for(text[:SAMPLE_BYTES], path, suffix, expected):
            raise InputError(
                f"{path}: holds rows of its own, but the files around it are one article each."
                " Move it out, or name one file."
            )
        return _readable(parts), text

    for batch in in_batches(map(read, progress(files, "Reading")), lambda file: len(file[1])):
        records = text_records(str(folder), [("/".join(parts), text) for parts, text in batch])
        yield replace(records, folders=[parts[:-1] for parts, _ in batch])


def _tables(
    folder: Path, files: list[Parts], expected: frozenset[str], whole: bool
) -> Iterator[Records]:
    columns: dict[str, str] = {}
    by_name = _named_by_class(files)
    for parts in progress(files, "Reading"):
        path, place = folder.joinpath(*parts), _place(parts)
        for number, records in enumerate(file_records(path, expected, False, whole)):
            own = {name_key(name): name for name in records.names}
            # One may lack some of the other's columns, as JSON rows and unlabelled files do.
            if own.keys() - columns.keys() and columns.keys() - own.keys():
                raise InputError(
                    f"{path}: has the columns {listing(records.names)}, but the tables before it"
                    f" have {listing(columns.values())}. Move it out, or name one file."
                )
            columns = own | columns
            # A JSON file of one article is named after the article.
            alone = not number and len(records.rows) == 1 and suffix_of(place) == ".json"
            levels = _readable(parts[:-1]) + (_stem(place),) * (by_name and not alone)
            yield replace(
                _with_partitions(records, levels),
                source=str(folder),
                rows=[f"{place}:{row}" for row in records.rows],
                unread=[(f"{place}:{sheet}", reason) for sheet, reason in records.unread],
            )


def _stem(place: str) -> str:
    return Path(place.removesuffix(".gz")).stem


def _named_by_class(files: list[Parts]) -> bool:
    """Whether the tables' names can be classes: no folder is, and they are no shards or splits."""
    stems = {_stem(parts[-1]) for parts in files}
    folders = {tuple(name for name in parts[:-1] if not _SPLIT.fullmatch(name)) for parts in files}
    return len(folders) == 1 < len(stems) and not any(map(_NO_CLASS.search, stems))


def _with_partitions(records: Records, levels: Parts) -> Records:
    """The rows under `levels`, of which one such as "label=sport" is a column too."""
    values, folders = {}, []
    for level in levels:
        if found := _PARTITION.fullmatch(level):
            level = "" if found[2] == _NULL_PARTITION else unquote(found[2])
            values[unquote(found[1])] = level
        folders.append(level)

    def cells(name: str) -> Cells:
        return records.cells(name) if name in records.names else [values[name]] * len(records.rows)

    names = dict.fromkeys([*records.names, *values])
    return replace(records, names=names, cells=cells, folders=[tuple(folders)] * len(records.rows))
