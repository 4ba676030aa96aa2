"""One spelling for the many ways to type a word, by rules that need no lexicon.

Every rule stays within a line, so many words can be folded in one call, a line each.
"""

import re
import unicodedata
from collections.abc import Callable

HALF_SPACE = "\u200c"
# Each punctuation mark stands for the ways to type it, and "|" for any other mark or symbol. Two
# words are never joined across one. A model file holds positions in this string: add to its end.
MARKS = '|.,/:;?!"()-%'
# A stored tokenizer says which edition of the rules it was trained with, so a new rule that changes
# any token needs a new edition. The second adds abbreviations, participles and more hamza seats.
# The third keeps the code that an article quotes.
FIRST_EDITION, CODE_EDITION, LATEST_EDITION = 1, 3, 3
# As Persian spells the Latin letters in an abbreviation.
LETTER_NAMES = (
    "ای|بی|سی|دی|اف|جی|اچ|آی|کی|کا|ال|ام|ان|او|پی|کیو|آر|اس|تی|یو|وی|دبلیو|ایکس|اکس|وای|زد"
)

_PERSIAN = "\u0620-\u064a\u066e-\u06d3"
_MADDA, _HAMZA = "\u0653", "\u0654"
_LOOK_ALIKES = {
    **dict.fromkeys("يىےېۍ", "ی"),
    **dict.fromkeys("كڪ", "ک"),
    **dict.fromkeys("ةەہھۃ", "ه"),
    **dict.fromkeys("ٱٲٳ", "ا"),
    # Word processors write a soft hyphen or a not sign, and web pages any mark of no width.
    **dict.fromkeys("\u200c\u00ad¬\u200b\u200d\u200e\u200f", HALF_SPACE),
    "ـ": "",
    _MADDA: _MADDA,
    _HAMZA: _HAMZA,
}

_MARK_OF = {
    typed: ways[0]
    for ways in (*MARKS, ",،٫٬", ";؛", "?؟", '"«»“”„', "([", ")]", "-‐–—−", "%٪")
    for typed in ways
}

_REPEATED_LETTER = re.compile(rf"([{_PERSIAN}])\1\1+")
_FINAL_HAMZA = re.compile(rf"ء(?<=[اه]ء)(?!{HALF_SPACE}?[{_PERSIAN}])")
_HALF_SPACES = re.compile(f"{HALF_SPACE}{HALF_SPACE}+")
_EZAFE = re.compile(rf"ه{HALF_SPACE}ی(?!{HALF_SPACE}?[{_PERSIAN}])")
_COPULA = re.compile(rf"ه{HALF_SPACE}است(?!{HALF_SPACE}?[{_PERSIAN}])")
# The one that stays tells نامه‌ای (a letter) from نام‌های (names of).
_NEEDLESS_HALF_SPACE = re.compile(
    rf"{HALF_SPACE}(?!(?<=ه{HALF_SPACE})ای(?!{HALF_SPACE}?[{_PERSIAN}]))"
)
_THOUSANDS_MARK = re.compile(r"[,٬،](?<=\d.)(?=\d{3}(?!\d))")
# With two or more groups of three, a dot or a slash cannot be a decimal mark.
_DOTTED_THOUSANDS = re.compile(r"(?<![\d./])\d{1,3}(?:[./]\d{3}){2,}+(?![./]?\d)")
_DOTTED_GROUPS = re.compile(r"[./]\d{3}[./]")
_DECIMAL_MARK = re.compile(r"[./](?<=\d.)(?=\d)")
_INITIAL = rf"(?:{LETTER_NAMES}|[{_PERSIAN}])(?![{_PERSIAN}])"
_ABBREVIATION = re.compile(
    rf"(?<![{_PERSIAN}{HALF_SPACE}])(?=[^.\n]{{1,6}}\.)"
    rf"{_INITIAL}(?:{HALF_SPACE}?\.{HALF_SPACE}?{_INITIAL})+"
    r"|(?<![a-z])[a-z](?:\.[a-z](?![a-z]))+"
)

_INNER_DOT = re.compile(r"\.(?<=[^.\n]\.)[^.\s]")
_COMMA = re.compile(r"[،٬]|٫(?<!\d٫)|٫(?!\d)")

_MARKS = re.escape(MARKS)
_FOLDED_WORD = re.compile(
    rf"[{_PERSIAN}{HALF_SPACE}]+|[\n{_MARKS}]|\d+(?:٫\d+)*|[^\s\d{_PERSIAN}{_MARKS}]+"
)
_TYPED_WORD = re.compile(rf"[^\s{_MARKS}]+|[\n{_MARKS}]")
_NUMBER_MARKS = ".,/،٫٬"


class _CharacterMap(dict[int, str]):
    """A table for `str.translate` that works each character out on first sight."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self.rule(chr(code)))


def _fold_character(character: str) -> str:
    # NFKD would spell out a symbol such as ™, and glue it to the word before.
    if character != "﷼" and unicodedata.category(character) in ("So", "Sk", "No"):
        return character
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    # A vowel mark's presentation form decomposes to a space and the mark.
    return "".join(map(_fold_part, parts.lstrip(" ") or parts))


def _fold_part(part: str) -> str:
    if part in _LOOK_ALIKES:
        return _LOOK_ALIKES[part]
    if part.isdecimal():
        return chr(ord("۰") + int(part))
    return "" if unicodedata.category(part) in ("Mn", "Me", "Cf") else part


def _in_word_or_mark(character: str) -> str:
    if (
        character.isspace()
        or character == HALF_SPACE
        or unicodedata.category(character)[0] in "LMN"
    ):
        return character
    return _MARK_OF.get(character, MARKS[0])


def _fold_for_words(character: str) -> str:
    return "".join(
        part if part in _NUMBER_MARKS else _in_word_or_mark(part)
        for part in _fold_character(character)
    )


_FOLDED = _CharacterMap(_fold_character)
_FOLDED_FOR_WORDS = _CharacterMap(_fold_for_words)
_AS_TYPED = _CharacterMap(_in_word_or_mark)


def fold_letters(text: str) -> str:
    """Fold letters, digits and case. Punctuation, spaces and half-spaces stay."""
    return _fold_sequences(text.translate(_FOLDED))


def with_persian_letters(text: str) -> str:
    """Only ي and ك folded, for a pretrained vocabulary. Windows-1256 has no Persian ی."""
    return text.replace("ي", "ی").replace("ك", "ک")


def _fold_sequences(text: str) -> str:
    text = text.replace("ا" + _MADDA, "آ").replace("ی" + _HAMZA, "ئ")
    text = text.replace(_MADDA, "").replace(_HAMZA, "").replace("ئی", "یی").replace("ئوا", "وا")
    return _FINAL_HAMZA.sub("", _REPEATED_LETTER.sub(r"\1", text))


def close_up(text: str) -> str:
    """Drop the half-spaces, which typists put in or leave out at will, and the ezafe after one."""
    text = _EZAFE.sub("ه", _HALF_SPACES.sub(HALF_SPACE, text))
    return _NEEDLESS_HALF_SPACE.sub("", text)


def find_words(text: str, normalize: bool, edition: int) -> list[str]:
    """The words, numbers and MARKS of `text`, with "\\n" for each line end."""
    if not normalize:
        words = (word.strip(HALF_SPACE) for word in _TYPED_WORD.findall(text.translate(_AS_TYPED)))
        return list(filter(None, words))
    text = _fold_sequences(text.translate(_FOLDED_FOR_WORDS))
    if edition > FIRST_EDITION:
        text = _in_lines_with(_INNER_DOT, _close_abbreviations, text)
    text = close_up(_COPULA.sub("ه است", text))
    text = _in_lines_with(_DOTTED_GROUPS, _close_thousands, text)
    text = _DECIMAL_MARK.sub("٫", _THOUSANDS_MARK.sub("", text))
    return _FOLDED_WORD.findall(_COMMA.sub(",", text))


def _close_abbreviations(line: str) -> str:
    return _ABBREVIATION.sub(lambda letters: letters[0].replace(".", HALF_SPACE), line)


def _close_thousands(line: str) -> str:
    return _DOTTED_THOUSANDS.sub(lambda number: _DECIMAL_MARK.sub("", number[0]), line)


def _in_lines_with(sign: re.Pattern[str], rule: Callable[[str], str], text: str) -> str:
    """`rule` on each line that has `sign`, which is much quicker to look for."""
    pieces, done = list[str](), 0
    while found := sign.search(text, done):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
        end = len(text) if end < 0 else end
        pieces += text[done:start], rule(text[start:end])
        done = end
    return "".join([*pieces, text[done:]])


def is_persian(word: str) -> bool:
    """Whether a folded word is in Persian letters. None mixes them with others."""
    return "\u0620" <= word[0] <= "\u06d3" and word[0].isalpha()
