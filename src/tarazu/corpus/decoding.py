"""Bytes to lines of text, in UTF-8, UTF-16 or Windows-1256."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Self

from tarazu.corpus.damage import garbled, is_garbled
from tarazu.corpus.records import MAX_CHARACTERS, Location, too_long
from tarazu.errors import InputError

SAMPLE_BYTES = 1 << 18

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1256"]
# A byte order mark, or the high byte of a Latin or Persian letter.
_MAYBE_UTF16 = re.compile(rb"^\xff\xfe|^\xfe\xff|[\x00\x06]")


@contextmanager
def opened(path: Location) -> Iterator[io.BufferedReader]:
    """Open `path` for its bytes, or raise an InputError that says why it cannot be."""
    try:
        file: io.BufferedReader = io.BufferedReader(io.FileIO(path))
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file or folder.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    with file:
        yield file


class TextFile:
    """An open file whose start can be looked at before it is read. Every line end becomes \\n.

    Attributes:
        source: The file, as messages name it.
        sample: Its leading text, which may stop in the middle of a line.
    """

    def __init__(self, file: io.BufferedReader, source: str) -> None:
        head = file.peek(SAMPLE_BYTES)
        self.source = source
        self.sample = _one_line_end(head.decode(encoding := _encoding(head, source), "ignore"))
        self._text = io.TextIOWrapper(file, encoding)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._text.detach()  # the file is its owner's to close

    def lines(self) -> Iterator[str]:
        """Each line with its end, none longer than MAX_CHARACTERS."""
        for number in count(1):
            try:
                line = self._text.readline(MAX_CHARACTERS + 1)
            except UnicodeDecodeError as error:
                raise _undecodable(error, self.source, number) from error
            if not line:
                return
            if len(line) > MAX_CHARACTERS:
                raise too_long(f"{self.source}, line {number}")
            yield line

    def document(self) -> str:
        """The whole text, no longer than MAX_CHARACTERS."""
        return read_document(self._text.buffer, self.source)

    def read(self) -> str:
        """The whole text, of any length."""
        try:
            return self._text.read()
        except UnicodeDecodeError as error:
            raise _undecodable(error, self.source, 1) from error


def read_document(file: io.BufferedReader, source: str) -> str:
    """The text of an open file that holds one document. Messages call it `source`."""
    data = file.read(SAMPLE_BYTES)
    encoding = _encoding(data, source)
    if len(data) == SAMPLE_BYTES:
        data += file.read(4 * MAX_CHARACTERS)  # no character takes more than four bytes
        if file.read(1):
            raise too_long(source)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _undecodable(error, source, 1) from error
    if len(text) > MAX_CHARACTERS:
        raise too_long(source)
    return _one_line_end(text)


def read_word_list(path: Location) -> list[str]:
    """The lines of a user's list of words, such as stop words."""
    with opened(path) as file:
        text = read_document(file, str(path))
    if is_garbled(text.replace("\n", " ")):
        raise garbled(str(path))
    return text.splitlines()


def _encoding(head: bytes, source: str) -> str:
    # Text that is mostly UTF-8 is UTF-8, so that damage is reported and not read as Windows-1256.
    text = head.decode(errors="replace")
    damaged, trail_bytes = text.count("\ufffd"), len(head) - len(text)
    if 2 * damaged < max(trail_bytes, 1) and not _MAYBE_UTF16.search(head, 0, 100):
        return "utf-8-sig"
    import chardet

    found = chardet.detect(
        head, max_bytes=SAMPLE_BYTES, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise InputError(
            f"{source}: not text in UTF-8, UTF-16 or Windows-1256 (it looks like"
            f" {found['mime_type']}). Save it as JSON Lines, CSV or plain text, in UTF-8."
        )
    return found["encoding"]


def _one_line_end(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _undecodable(error: UnicodeDecodeError, source: str, first_line: int) -> InputError:
    line = first_line + error.object[: error.start].decode(error.encoding, "ignore").count("\n")
    if "end of data" in error.reason or "truncated" in error.reason:
        return InputError(
            f"{source}, line {line}: the file stops inside a character, so it is cut off."
            " Copy or export it again."
        )
    return InputError(
        f"{source}, line {line}: damaged by a byte (0x{error.object[error.start]:02X}) that is not"
        f" {error.encoding.upper()}, unlike the text around it. Mend that line, or export the"
        " whole file again as UTF-8."
    )
