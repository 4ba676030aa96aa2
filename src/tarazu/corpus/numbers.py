"""Numbers as people and spreadsheets type them: 1,234.5 or 1.234,5 or ۱٬۲۳۴٫۵ or ۱۲/۵٪."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real
from typing import Any

from tarazu.corpus.labels import class_key
from tarazu.corpus.table import Mark

# The Persian marks and a space between thousands mean one thing only.
_SIGNS = str.maketrans("−–،'’ ٪", "--,٬٬٬%", "\u200e\u200f\u061c")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:(?!0)\d{{1,3}}(?:[{thousands}٬]\d{{3}})+|\d*)"
    return re.compile(rf"[+-]?({whole})(?:[{decimal}٫](\d*))?([eE][+-]?\d+)?")


_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PERSIAN_SLASH = re.compile(r"(?<=[۰-۹٠-٩])/")  # a decimal mark, where 1/2 is a fraction
_MEASURE = re.compile(r"([$€£¥]?)\s?([+−-]?\d(?:[\d.,/٫٬،]*\d)?)(\D{0,20})")
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def split_unit(cell: Any) -> tuple[Any, str]:
    """The number and the unit of a cell such as "12 kg" or "$5". Any other has the unit ""."""
    if isinstance(cell, str) and (found := _MEASURE.fullmatch(cell.strip())):
        return found[2], class_key(found[1] + found[3])
    return cell, ""


def parse_number(cell: Any, mark: Mark) -> float:
    """The cell's value where `mark` is the decimal mark, or NaN if it is no number that way."""
    if not isinstance(cell, str):
        if isinstance(cell, int):  # by way of Decimal, a huge one is infinite and no error
            return float(Decimal(cell))
        return float(cell) if isinstance(cell, float | Real | Decimal) else math.nan
    if plain := _PLAIN.fullmatch(cell):  # most cells, and many times quicker
        if mark == "." or not plain[1]:
            return float(cell)
        if len(plain[1]) != len(".000"):
            return math.nan
    text = unicodedata.normalize("NFKC", cell).strip().translate(_SIGNS)
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    scale = 100 if "%" in (text[:1], text[-1:]) else 1  # as a spreadsheet holds a percentage
    text = _PERSIAN_SLASH.sub("٫", text.strip("%٬") if scale > 1 else text)
    if text[:1] + text[-1:] == "()":
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    match = _PATTERNS[mark].fullmatch(text)
    if not match or not (match[1] or match[2]):
        return math.nan
    sign, whole = "-" * text.startswith("-"), re.sub(r"\D", "", match[1])
    return float(f"{sign}{whole}.{match[2] or ''}{match[3] or ''}") / scale
