"""Whether a cell holds prose that an article lacks."""

import re
from collections.abc import Iterable
from typing import Any

from tarazu.corpus.tags import parse_literal
from tarazu.text.markup import strip_markup

_WORD = re.compile(r"(?<!\S)\W?[^\W\d_]{2}[^\s/=]*(?!\S)")  # no number, address or attribute
_PROBES = 16


def visible(markup: str) -> str:
    """The words that HTML shows, parted by single spaces."""
    return " ".join(strip_markup(markup).split())


def adds_prose(cell: Any, article: str | Iterable[str], fewest: int) -> bool:
    """Whether `cell`, or a text inside it, has `fewest` words or more and is no copy.

    A copy has three quarters of its word pairs in `article`, which may be several texts.
    """
    if isinstance(cell, str):
        if len(cell) < 3 * fewest - 1 or len(cell.split(maxsplit=fewest)) < fewest:
            return False
        cell = parse_literal(cell)
    if isinstance(cell, dict | list | tuple):
        items = cell.values() if isinstance(cell, dict) else cell
        return any(adds_prose(item, article, fewest) for item in items)
    if not isinstance(cell, str):
        return False
    whole = article if isinstance(article, str) else " ".join(article)
    if cell in whole or _is_copy(cell, whole):
        return False
    shown = visible(cell)
    return len(_WORD.findall(shown)) >= fewest and not _is_copy(shown, visible(whole))


def _is_copy(text: str, whole: str) -> bool:
    words = text.split()
    starts = range(0, len(words) - 1, 1 + len(words) // _PROBES)
    return 4 * sum(f"{words[at]} {words[at + 1]}" in whole for at in starts) >= 3 * len(starts)
