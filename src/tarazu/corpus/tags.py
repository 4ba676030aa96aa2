"""An article's tags, from any of the ways that exports write them."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from tarazu.corpus.records import cell_text

_SEPARATOR = re.compile(r"[,،;؛|\n]")
_WORD_GAP = re.compile(r"[\s_+-]+")
_NAME_KEYS = ("name", "title", "label", "text")
_LONGEST_LITERAL = 20_000


def tags_text(cell: Any) -> str:
    """The distinct tags, one to a line. A tag and its address's spelling of it count once."""
    distinct: dict[str, str] = {}
    for tag in _tags(parse_literal(cell)):
        distinct.setdefault(_WORD_GAP.sub(" ", tag).strip(), " ".join(tag.split()))
    distinct.pop("", None)
    return "\n".join(distinct.values())


def parse_literal(cell: Any) -> Any:
    """The list or object that a CSV cell spells out in JSON or Python, or else the cell."""
    if not isinstance(cell, str) or cell[:1] + cell[-1:] not in ("[]", "{}"):
        return cell
    if len(cell) <= _LONGEST_LITERAL and cell.count("[") + cell.count("{") <= 100:
        for parse in (json.loads, ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return parse(cell)
            except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                continue
    return cell


def name_in(cell: dict[str, Any]) -> Any:
    """What an object such as {"id": 3, "name": "sport"} is called, or None."""
    return next((cell[key] for key in _NAME_KEYS if cell.get(key) is not None), None)


def _tags(cell: Any) -> Iterator[str]:
    if isinstance(cell, dict):
        if (name := name_in(cell)) is not None and not _is_address(name):
            yield cell_text(name)
            return
        # Parquet gives every row the keys of all rows, in an order of its own.
        for key in sorted((key for key, value in cell.items() if value is not None), key=str):
            yield str(key)
            if _is_address(cell[key]):
                yield _last_segment(cell[key])
    elif isinstance(cell, list | tuple):
        for item in cell:
            yield from [item] if isinstance(item, str) and not _is_address(item) else _tags(item)
    else:
        for tag in _SEPARATOR.split(cell_text(cell)):
            yield _last_segment(tag) if _is_address(tag.strip()) else tag


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("/", "http://", "https://"))


def _last_segment(address: str) -> str:
    return unquote(address.partition("?")[0].rstrip("/").rpartition("/")[2])
