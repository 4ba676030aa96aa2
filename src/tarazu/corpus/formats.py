"""Telling a file's format from its name and first bytes, and reading it as records."""

import gzip
import io
import math
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tarazu.corpus.decoding import SAMPLE_BYTES, TextFile, opened
from tarazu.corpus.delimited import delimited_records, sniff
from tarazu.corpus.feeds import feed_records, looks_like_feed, xml_root
from tarazu.corpus.header import count_expected
from tarazu.corpus.json_records import is_json_lines, json_records, looks_like_json
from tarazu.corpus.labelled_lines import (
    fasttext_records,
    libsvm_records,
    looks_like_fasttext,
    looks_like_libsvm,
)
from tarazu.corpus.names import FIELD_NAMES, name_key
from tarazu.corpus.parquet import parquet_records
from tarazu.corpus.prose import visible
from tarazu.corpus.records import MAX_UNPACKED_BYTES, Records, in_batches, text_records, too_large
from tarazu.corpus.workbooks import workbook_records
from tarazu.errors import InputError

_JSON_LINES = {".jsonl", ".ndjson", ".jl"}
_DELIMITED = {".csv", ".tsv", ".tab", ".psv", ".dat", ".data"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_PARQUET = {".parquet", ".pq"}
_FEEDS = {".rss", ".atom", ".rdf", ".wxr"}
_LIBSVM = {".libsvm", ".svm", ".svmlight"}
TABLE_SUFFIXES = {".json"}.union(_JSON_LINES, _DELIMITED, _WORKBOOKS, _PARQUET, _FEEDS, _LIBSVM)
DOCUMENT_SUFFIX = re.compile(r"|\.(txt|text|md|html?|\d+)")
_ARCHIVES = {".zip", ".tar", ".tgz", ".rar", ".7z", ".bz2", ".xz", ".zst"}
_OTHER_SUFFIX = re.compile(
    r"\.(pdf|docx?|odt|rtf|epub|db|sqlite3?|sql|mdb|accdb|bson|pkl|pickle|np[yz]|feather|arrow|avro"
    r"|orc|h5|mat|sav|dta|rds|arff|ya?ml|toml|mbox|warc|conllu?)"
)
# Text that holds many articles in a format which is not read, whatever the file is called.
_OTHER_TEXT = re.compile(
    r"\s*(?:(?P<SQL>-- (?:MySQL|MariaDB|phpMyAdmin)|--\n-- PostgreSQL"
    r"|(?:(?:--|/\*|SET |BEGIN|PRAGMA |USE |DROP ).*\n\s*)*+(?:INSERT INTO|CREATE TABLE) )"
    r"|(?P<ARFF>(?:%.*\n\s*)*+(?i:@relation) )|(?P<WARC>WARC/\d)|(?P<RTF>\{\\rtf)"
    r"|(?P<mbox>From \S+ +\w{3} \w{3} +\d+ \d\d:)|(?P<Hamshahri>\.DID\s)"
    r"|(?P<YAML>(?:---\n)?(?:[a-z_]+:\n *)?- [a-z_]+: .*\n  +[a-z_]+:))"
)
_HTML_ROOT = re.compile(
    r"(?i)html|head|body|meta|title|link|style|script|article|section|main|header|div|span|figure"
    r"|table|center|font|strong|em|blockquote|[uo]l|img|iframe|video|br|hr|h\d|[abipu]"
)
_HEADING = re.compile(r"(?i)<th\b[^<>]*>([^<]*)")
# A field's name where YAML, TOML, a script or a tagged list would put it.
_KEY = re.compile(r"""(?m)(?:^[ \t-]*|[{,] *)["']?(\w{1,30})["']? ?[:=]""")
_CELL = re.compile(r"(?i)<td\b[^<>]*>([^<]{1,30})</td>")
_ARTICLE_TAG = re.compile(r"(?i)<article\b")
_MANY_LINES = 50

_GZIP_START, _PARQUET_START = b"\x1f\x8b", b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1")

type Reader = Callable[[TextFile], Iterator[Records]]


def suffix_of(name: str) -> str:
    """The ending of the file name `name` that tells the format, under any compression."""
    _, dot, suffix = name.lower().removesuffix(".gz").rpartition(".")
    return dot + suffix if dot else ""


def file_records(
    path: Path, expected: frozenset[str], prose: bool, whole: bool
) -> Generator[Records]:
    """Read the file at `path` in batches.

    Args:
        expected: The `name_key`s of the column names that a header may hold.
        prose: Whether a text that is no table is one document.
        whole: Whether the caller keeps every batch, so that a gzip's size must be limited.
    """
    suffix = suffix_of(path.name)
    with opened(path) as file:
        if suffix in _ARCHIVES:
            raise InputError(f"{path}: an archive. Unpack it, and name the folder.")
        if _OTHER_SUFFIX.fullmatch(suffix):
            raise _not_read(str(path), f"{suffix} files are")
        yield from _records(file, str(path), suffix, expected, path.name if prose else None, whole)


def piped_records(stream: BinaryIO, expected: frozenset[str]) -> Generator[Records]:
    """Read standard input in batches. A text that is no table holds one document to a line."""
    return _records(stream, "standard input", "", expected, "", whole=False)


def reader_for(sample: str, source: str, suffix: str, expected: frozenset[str]) -> Reader | None:
    """The reader of a format that shows in `sample` or `suffix`, or None for prose and CSV.

    Raises an InputError that names the format if it is one that is not read.
    """
    if looks_like_feed(sample):
        return feed_records
    _refuse_markup(sample, source, suffix, expected)
    if suffix in (".json", *_JSON_LINES) or (suffix not in _DELIMITED and looks_like_json(sample)):
        return partial(json_records, expected=expected, by_line=suffix in _JSON_LINES)
    if suffix != ".csv" and looks_like_fasttext(sample):
        return fasttext_records
    if suffix in _LIBSVM or looks_like_libsvm(sample):
        return partial(libsvm_records, expected=expected)
    if other := _OTHER_TEXT.match(sample):
        raise _not_read(source, f"the {other.lastgroup} format is")
    return None


def _refuse_markup(sample: str, source: str, suffix: str, expected: frozenset[str]) -> None:
    """Of XML and HTML that is no feed, only a page with one article is read."""
    root = xml_root(sample)
    tagged = root and ("</" in sample or "/>" in sample)  # a column may be called <DATE>
    if root and suffix in _WORKBOOKS:
        raise InputError(
            f"{source}: a web page or XML under a workbook's name. Open it in a spreadsheet,"
            " and save it as .xlsx."
        )
    html = suffix in (".html", ".htm") or _HTML_ROOT.fullmatch(root)
    if (suffix in (".xml", *_FEEDS) and sample.strip()) or (tagged and not html):
        raise _not_read(source, "XML that is no RSS, Atom or WordPress export is")
    headings = _HEADING.findall(sample) if tagged and "<article" not in sample else []
    if count_expected(headings, expected) > 1:
        raise _not_read(source, "a table in a web page is")


def _refuse_many_articles(sample: str, source: str) -> None:
    """Refuse a text in which titles and bodies come again, or a page that lists articles."""
    if xml_root(sample):
        first_row = map(name_key, _CELL.findall(sample.partition("</tr>")[0]))
        if not FIELD_NAMES["body"].keys().isdisjoint(first_row) and "<article" not in sample:
            raise _not_read(source, "a table in a web page is")
        lengths = [len(visible(part)) for part in _ARTICLE_TAG.split(sample)[1:]]
        if lengths and 3 * max(lengths) < sum(lengths):
            raise _not_read(source, "a web page that lists many articles is")
        return
    keys = Counter(map(name_key, _KEY.findall(sample)))
    if all(any(keys[name] > 1 for name in FIELD_NAMES[field]) for field in ("title", "body")):
        raise _not_read(source, "a list of titles and bodies in this format is")


def _not_read(source: str, subject: str) -> InputError:
    return InputError(
        f"{source}: {subject} not read. Save it as JSON Lines, CSV, xlsx or Parquet, or as one"
        " .txt file for each article."
    )


def _records(
    stream: Any, source: str, suffix: str, expected: frozenset[str], prose: str | None, whole: bool
) -> Generator[Records]:
    """Unpack `stream` if need be, and hand it to its format's reader.

    `prose` says how plain text is read: None as a table, "" as one document to a line, and any
    other string as one document of that name.
    """
    with ExitStack() as stack:
        try:
            file = _peekable(stream, stack)
            if file.peek(2).startswith(_GZIP_START):
                file = _peekable(stack.enter_context(gzip.open(file)), stack)
                if whole or not _streams(file, source, suffix):
                    file = _on_disk(file, source, stack, MAX_UNPACKED_BYTES)
            binary = file.peek(8).startswith((_PARQUET_START, *_WORKBOOK_STARTS))
            if binary and not file.seekable():
                file = _on_disk(file, source, stack, math.inf)
            if file.peek(8).startswith(_PARQUET_START) or suffix in _PARQUET:
                yield from parquet_records(file, source)
            elif binary:
                yield from workbook_records(file, source, expected)
            else:
                text = stack.enter_context(TextFile(file, source))
                yield from _text_records(text, suffix, expected, prose)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{source}: cut off or damaged. Copy it again.") from error


def _peekable(stream: Any, stack: ExitStack) -> io.BufferedReader:
    """`stream` with a buffer large enough to peek at a whole sample, even from a pipe."""
    file = io.BufferedReader(stream, SAMPLE_BYTES)
    stack.callback(file.detach)  # the stream is its owner's to close
    return file


def _streams(file: io.BufferedReader, source: str, suffix: str) -> bool:
    """Whether the format is read a line at a time, so that its size costs no memory."""
    if file.peek(8).startswith((_PARQUET_START, *_WORKBOOK_STARTS)):
        return False
    with TextFile(file, source) as text:
        if suffix in (".json", *_JSON_LINES) or looks_like_json(text.sample):
            return is_json_lines(text.sample, suffix in _JSON_LINES)
        return not (xml_root(text.sample) or suffix in _LIBSVM or looks_like_libsvm(text.sample))


def _on_disk(
    file: io.BufferedReader, source: str, stack: ExitStack, limit: float
) -> io.BufferedReader:
    """A copy that can seek, and is known to be within `limit` bytes before any is in memory."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while block := file.read(1 << 22):
        copy.write(block)
        if copy.tell() > limit:
            raise too_large(source)
    copy.seek(0)
    return _peekable(copy, stack)


def _text_records(
    file: TextFile, suffix: str, expected: frozenset[str], prose: str | None
) -> Iterator[Records]:
    if read := reader_for(file.sample, file.source, suffix, expected):
        yield from read(file)
        return
    dialect = sniff(file.sample, expected)
    table = suffix in TABLE_SUFFIXES or dialect.is_table or (prose and dialect.has_label_column)
    if prose is None or table:
        yield from delimited_records(file, dialect, expected)
    elif not DOCUMENT_SUFFIX.fullmatch(suffix):
        raise _not_read(file.source, f"{suffix} files are")  # it may hold many articles
    elif prose:
        _refuse_many_articles(file.sample, file.source)
        records = text_records(file.source, [(prose, document := file.document())])
        if document.count("\n") >= _MANY_LINES and not xml_root(file.sample):
            note = "The whole file is read as one article. If each line is one, pipe the file in."
            records = replace(records, note=note)
        yield records
    else:
        _refuse_many_articles(file.sample, file.source)
        lines = ((str(number), line) for number, line in enumerate(file.lines(), 1))
        for batch in in_batches(lines, lambda line: len(line[1])):
            yield text_records(file.source, batch)
