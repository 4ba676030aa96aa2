"""Text that was spoilt before it was saved: mojibake, and letters lost as question marks."""

import re
from collections.abc import Mapping, Sequence

from tarazu.errors import InputError

_PAGES = ("cp1256", "cp1252", "latin-1")
# A Persian letter is two bytes in UTF-8. Read in a code page, it becomes two characters.
_LEAD, _TRAIL = (
    "".join(bytes(codes).decode(page, "ignore") for page in _PAGES)
    for codes in (range(0xD8, 0xDC), range(0x80, 0xC0))
)
# Its alternatives share one opening set of characters, which `re` can skip to many times faster.
_GARBLED = re.compile(
    f"[{_LEAD}À-ÿ\ufffd](?:(?<=[{_LEAD}])[{_TRAIL}](?: ?[{_LEAD}][{_TRAIL}]){{4}}"
    "|(?<=[À-ÿ])[À-ÿ˜]{2,}(?: [À-ÿ˜]{2,}){3}"  # Windows-1256 read as Western European
    "|(?<=\ufffd)(?: ?\ufffd){11})"
)
_ESCAPED = re.compile(r"""(?:b?['"])?(?:(?:\\u06..|\\xd[89ab]\\x..) ?){3}""")
_OPENING_CHARACTERS = 120
# Counting what one common pair of letters turns into is far faster than a pattern on a whole text.
_PAIR = "ان"
_GARBLED_PAIRS = (
    *(_PAIR.encode().decode(page) for page in (*_PAGES, "mac_roman", "cp437")),
    *(_PAIR.encode().decode(page).encode().decode(page) for page in _PAGES),  # misread twice
    _PAIR.encode("cp1256").decode("cp1252"),
    "\ufffd" * 4,
)
_PAIR_SIGNS = "§ßºÇ\ufffd"  # each of those has one of these, which sound text nearly never does
_MARK_INSIDE_WORD = re.compile(r"[ا-ی]\?(?=[ا-ی])")  # Persian asks with another sign.
_MARKS_OF_A_ROW = 60  # fewer may be lost emoji


def is_garbled(text: str) -> bool:
    """Whether `text` opens with Persian that was misread, or a quarter of its Persian was."""
    if _GARBLED.search(text, 0, _OPENING_CHARACTERS) or _ESCAPED.match(text):
        return True
    for sign in _PAIR_SIGNS:
        if sign in text:
            found = max(map(text.count, _GARBLED_PAIRS))
            return found > 2 and 3 * found >= text.count(_PAIR)
    return False


def garbled(place: str) -> InputError:
    """The error for mojibake at `place`."""
    return InputError(
        f"{place}: the text was garbled before it was saved, by a program that opened it in the"
        " wrong encoding. Export it again from its source as UTF-8."
    )


def refuse_damaged_rows(
    source: str, rows: Sequence[object], texts: Mapping[str, Sequence[str]]
) -> None:
    """Raise an InputError for one of `rows`, the places of `texts`, that has a spoilt field."""
    for field in texts.values():
        for text in filter(None, field):
            if is_garbled(text):
                raise garbled(f"{source}, row {rows[field.index(text)]}")
            if "???" in text[:_OPENING_CHARACTERS] and _mostly_marks(text, _MARKS_OF_A_ROW):
                raise _lost_letters(f"{source}, row {rows[field.index(text)]}")


def refuse_damaged_labels(source: str, rows: Sequence[str], labels: Sequence[str]) -> None:
    """Raise an InputError for the first of `rows` whose label is spoilt, and would be a class."""
    for label in dict.fromkeys(labels):
        if is_garbled(label) or _mostly_marks(label, 3):
            place = f"{source}, row {rows[labels.index(label)]}, in the label"
            raise garbled(place) if is_garbled(label) else _lost_letters(place)


def refuse_lost_letters(source: str, texts: Mapping[str, Sequence[str]]) -> None:
    """Refuse a file whose first articles, however short, mostly have marks for letters."""
    rows = list(zip(*(field[:100] for field in texts.values()), strict=True))
    marked = (row for row in rows if any("?" in text for text in row))
    starts = ("".join(text[:1000] for text in row) for row in marked)
    lost = (_mostly_marks(text, 5) or len(_MARK_INSIDE_WORD.findall(text)) > 2 for text in starts)
    if 2 * sum(lost) > len(rows):
        raise _lost_letters(source)


def _mostly_marks(text: str, more_than: int) -> bool:
    return text.count("?") > max(len(text) / 2, more_than)


def _lost_letters(place: str) -> InputError:
    return InputError(
        f"{place}: its letters have turned into question marks, as they do in an encoding that"
        " lacks them. Export it again as UTF-8: in Excel, as CSV UTF-8 or .xlsx."
    )
