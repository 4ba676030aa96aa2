"""One spelling for the many ways to type a word, by rules that need no lexicon.

Every rule stays within a line, so many words can be folded in one call, a line each.
"""

import re
import unicodedata
from collections.abc import Callable
from string import ascii_lowercase

HALF_SPACE = "\u200c"
# Each punctuation mark stands for the ways to type it, and "|" for any other mark or symbol. Two
# words are never joined across one. A model file holds positions in this string: add to its end.
MARKS = '|.,/:;?!"()-%'
# Stands for a line's end among its words. No word can hold it, and it is no space.
LINE_END = "\0"
# A stored tokenizer says which edition of the rules it was trained with, so a new rule that changes
# any token needs a new edition. The second adds abbreviations, participles and more hamza seats.
# The third keeps the code that an article quotes.
FIRST_EDITION, CODE_EDITION, LATEST_EDITION = 1, 3, 3
# As Persian spells the Latin letters in an abbreviation.
LETTER_NAMES = (
    "ای|بی|سی|دی|اف|جی|اچ|آی|کی|کا|ال|ام|ان|او|پی|کیو|آر|اس|تی|یو|وی|دبلیو|ایکس|اکس|وای|زد"
)

PERSIAN_LETTERS = "".join(map(chr, [*range(0x620, 0x64B), *range(0x66E, 0x6D4)]))

_PERSIAN = "\u0620-\u064a\u066e-\u06d3"  # the same, for a character class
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
_COMMA = re.compile(r"٫(?:(?<!\d٫)|(?!\d))")

_MARKS = re.escape(MARKS)
# A mark, a number or a word in another script. Its first character is quick to search for.
_NOT_PERSIAN = re.compile(
    rf"([^\s{_PERSIAN}{HALF_SPACE}]"
    rf"(?:(?<=\d)[\d٫]*|(?<![{_MARKS}])[^\s\d{_PERSIAN}{_MARKS}]*|))"
)
_TYPED_WORD = re.compile(rf"[^\s{_MARKS}]+|[{_MARKS}]")
_NUMBER_MARKS = ".,/،٫٬"


class _CharacterMap(dict[int, str]):
    """Applies a `rule` to each character of a text, and works each out on first sight."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule
        usual = f"\n {ascii_lowercase}{MARKS}،{HALF_SPACE}۰۱۲۳۴۵۶۷۸۹{PERSIAN_LETTERS}"
        unchanged = re.escape("".join(own for own in usual if rule(own) == own))
        # `str.translate` is slow outside ASCII, and most characters stay as they are.
        self.changeable = re.compile(f"[^{unchanged}][^{unchanged}]*")

    def apply(self, text: str) -> str:
        return self.changeable.sub(lambda run: run[0].translate(self), text)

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
    return _fold_sequences(_FOLDED.apply(with_persian_letters(text)))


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


def typed_words(text: str) -> list[str]:
    """The words and MARKS of `text` as they were typed, and a LINE_END for each line end."""
    words = _TYPED_WORD.findall(_with_line_ends(_AS_TYPED.apply(text)))
    return list(filter(None, (word.strip(HALF_SPACE) for word in words)))


def folded_words(folded: str) -> list[str]:
    """The words, numbers and MARKS of a result of `fold_text`, and a LINE_END for each line end."""
    return _with_line_ends(" ".join(_NOT_PERSIAN.split(folded))).split()


def _with_line_ends(text: str) -> str:
    return text.replace("\n", f" {LINE_END} ")


def fold_text(text: str, edition: int) -> str:
    """`text` with its letters, marks and numbers in one spelling, and its words closed up."""
    text = _fold_sequences(_FOLDED_FOR_WORDS.apply(with_persian_letters(text)))
    if edition > FIRST_EDITION:
        text = _in_lines_with(_INNER_DOT, _close_abbreviations, text)
    text = close_up(_COPULA.sub("ه است", text))
    text = _in_lines_with(_DOTTED_GROUPS, _close_thousands, text)
    text = _DECIMAL_MARK.sub("٫", _THOUSANDS_MARK.sub("", text))
    return _COMMA.sub(",", text.replace("،", ",").replace("٬", ","))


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
