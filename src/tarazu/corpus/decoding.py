"""Bytes to lines of text, in UTF-8, UTF-16 or Windows-1256."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from itertools import count
from typing import Self

from charset_normalizer import from_bytes

from tarazu.corpus.records import MAX_CHARACTERS, too_long
from tarazu.errors import InputError

SAMPLE_BYTES = 1 << 18

_ENCODINGS = ["utf_8", "utf_16", "cp1256"]
_ASCII = bytes(range(128))
_TELLING_BYTES = 128  # counted from the first that is not ASCII
_UNFINISHED_UTF8 = re.compile(
    rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z"
)
_CONTROLS = re.compile("[\x00-\x08]")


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
        return read_document(self._text.buffer, self.source)

    def read(self) -> str:
        try:
            return self._text.read()
        except UnicodeDecodeError as error:
            raise _undecodable(error, self.source, 1) from error


def read_document(file: io.BufferedReader, source: str) -> str:
    """The whole of a file that holds one document."""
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


def _encoding(head: bytes, source: str) -> str:
    # The library's measure of mess refuses short Persian texts with a half-space, and prefers
    # Windows-1256 to UTF-8 that holds a rare sign. So only decoding counts, strictest first.
    matches = from_bytes(
        _telling_bytes(head), cp_isolation=_ENCODINGS, threshold=math.inf, steps=1, chunk_size=1
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    start = head[:_TELLING_BYTES].decode(match.encoding, "ignore") if match else ""
    if match is None or len(_CONTROLS.findall(start)) > len(start) / 4:
        raise InputError(
            f"{source}: not text in UTF-8, Windows-1256, or UTF-16 with a byte order mark."
            " Save it as UTF-8."
        )
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _telling_bytes(head: bytes) -> bytes:
    """Few and whole characters, so that a damaged or cut one cannot pass for another encoding."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head[:2]
    rest = head.lstrip(_ASCII)[:_TELLING_BYTES]
    if len(rest) > 4:  # a shorter one may be a whole word in Windows-1256
        rest = _UNFINISHED_UTF8.sub(b"", rest)
    return rest or head[:_TELLING_BYTES]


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
        f"{source}, line {line}: holds a byte that is not {error.encoding.upper()}, unlike the"
        " start of the file. Save the whole file as UTF-8."
    )
