"""What a web page leaves in an article: entities, tags, comments, styles and scripts.

No pattern here can read past the place where its next attempt starts, so time stays linear.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

# A text with none of these holds no markup.
MARKUP_SIGNS = b"<&{;"

_ENTITY = re.compile(
    r"&(?:amp;|#0{0,3}38;|#x26;)*+"  # escaped any number of times
    r"(#[0-9]{1,8}+(?![0-9]);?|#[xX][0-9a-fA-F]{1,8};?|[A-Za-z][A-Za-z0-9]{1,31};|nbsp|zwnj)?"
)
_HIDDEN = re.compile(
    r"<!--(?:(?!<!--|-->).)*+-->|<(script|style)\b(?:(?!</?\1).)*+</\1\s*+>",
    re.DOTALL | re.IGNORECASE,
)
# Code that an article shows on purpose. Hidden parts match too, so that no quote opens inside one.
_QUOTED_CODE = re.compile(
    rf"{_HIDDEN.pattern}|<(code|pre)\b[^<>]*+>(?P<html>(?:(?!</?\2\b).)*+)</\2\s*+>"
    r"|(?P<fenced>```(?:(?!```).)*+```)",
    _HIDDEN.flags,
)
# Attribute names are ASCII, which tells a tag from "x<y و y>z".
_TAG = re.compile(
    r"""</?([A-Za-z][\w:-]*+)[\w\s:/-]*+(?:=(?:"[^"<]*+"|[^<>])*+)?>"""
    r"|<!\[CDATA\[|\]\]>|<[!?][A-Za-z\[][^<>]*+>",
    re.ASCII,
)
# These style a part of a line, so they may fall inside a word.
_INLINE_TAGS = frozenset(["b", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"])

# A stretch of ASCII, with any Persian that it quotes as a value.
_ASCII_STRETCH = re.compile(
    r"""[!-~](?:(?<=[:=(,\[+]) ?(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+')|[\s!-~]){8,}+"""
)
_CODE_WORD = re.compile(
    r"(?<!\S)(?:(?:var|let|const|function|if|for|while)\s++)?"
    r"(?:\S++\s++(?=[={]))?(?=\S*?(?:[{};=]|\w\())\S++"
)
_STATEMENT = re.compile(
    r"\{[^{}:=(;]*+[:=(;][^{}]*+\}"  # a block
    r"|\b(?:var|let|const)\s++[\w$]++\s*+=|\bfunction\b[\s\w]{0,60}+\("  # a declaration
    r"|\.\w++\([^();]*+\)++;"  # a method call
)
# Comments and long values put plain words between two pieces of one script.
_MOST_WORDS_IN_GAP = 16


def strip_markup(text: str, keep_code: bool = False) -> str:
    """`text` as a reader of the page would see it.

    With `keep_code`, code in <code>, <pre> or a Markdown fence is not taken for a stray script.
    """
    if keep_code and ("</" in text or "```" in text):
        return "".join(_around_quoted_code(text))
    text = _decoded(text)
    if "<" in text:
        text = _without_tags(text)
    if "{" in text or ";" in text:
        text = _ASCII_STRETCH.sub(lambda stretch: _without_code(stretch[0]), text)
    return text


def _around_quoted_code(text: str) -> Iterator[str]:
    position = 0
    for found in _QUOTED_CODE.finditer(text):
        if found["html"] or found["fenced"]:
            yield strip_markup(text[position : found.start()])
            # Tags go before entities are decoded, since an escaped tag is part of the code.
            yield f" {found['fenced'] or _decoded(_without_tags(found['html']))} "
            position = found.end()
    yield strip_markup(text[position:])


def _without_tags(text: str) -> str:
    text = _HIDDEN.sub(" ", text)
    return _TAG.sub(lambda tag: "" if (tag[1] or "").lower() in _INLINE_TAGS else " ", text)


def _decoded(text: str) -> str:
    return _ENTITY.sub(lambda entity: _character(entity[1]), text)


@lru_cache(1024)
def _character(name: str | None) -> str:
    return html.unescape(f"&{name.removesuffix(';')};") if name else "&"


def _without_code(text: str) -> str:
    """Remove the scripts and styles that a scraper kept when it dropped their tags."""
    prose, position = [], 0
    for start, end in _code_like_spans(text):
        if _STATEMENT.search(text, start, end):
            prose.append(text[position:start])
            position = end
    return " ".join([*prose, text[position:]])


def _code_like_spans(text: str) -> Iterator[tuple[int, int]]:
    start = end = 0
    for word in _CODE_WORD.finditer(text):
        if not end or len(text[end : word.start()].split()) > _MOST_WORDS_IN_GAP:
            yield start, end
            start = word.start()
        end = word.end()
    yield start, end
