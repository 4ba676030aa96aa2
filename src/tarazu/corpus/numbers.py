"""Numbers as people and spreadsheets type them: 1,234.5 or 1.234,5 or ۱٬۲۳۴٫۵ or ۱۲/۵."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real
from typing import Any

from tarazu.corpus.labels import class_key
from tarazu.corpus.table import Mark

PERCENT = "%"
# The Persian marks and a space between thousands mean one thing only.
_SIGNS = str.maketrans("−–،'’ ", "--,٬٬٬", "\u200e\u200f\u061c")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:(?!0)\d{{1,3}}(?:[{thousands}٬]\d{{3}})+|\d*)"
    return re.compile(rf"[+-]?({whole})(?:[{decimal}٫](\d*))?([eE][+-]?\d+)?")


_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
# After Persian digits, where 1/2 would be a fraction. ۱۰/۵۰۰ may be either, and ۱۴۰۲/۱ a month.
_THOUSANDS_SLASH = re.compile(r"-?[۰-۹٠-٩]{1,3}(/\d{3}){2,}")
_DECIMAL_SLASH = re.compile(r"(?!-?[^\D۰٠]\d{0,2}/\d{3}$|[۱١][۳۴٣٤]\d\d/).*[۰-۹٠-٩]/")
_MEASURE = re.compile(r"([$€£¥%٪]?)\s?([+−-]?\d(?:[\d.,/٫٬،]*\d)?)(\D{0,20})")
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def split_unit(cell: Any) -> tuple[Any, str]:
    """The number and the unit of a cell such as "12 kg" or "$5". Any other has the unit ""."""
    if isinstance(cell, str) and (found := _MEASURE.fullmatch(cell.strip())):
        unit = (found[1] + found[3]).strip()
        return found[2], PERCENT if unit in (PERCENT, "٪") else class_key(unit)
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
    if _THOUSANDS_SLASH.fullmatch(text):
        text = text.replace("/", "٬")
    elif _DECIMAL_SLASH.match(text):
        text = text.replace("/", "٫")
    if text[:1] + text[-1:] == "()":
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    match = _PATTERNS[mark].fullmatch(text)
    if not match or not (match[1] or match[2]):
        return math.nan
    sign, whole = "-" * text.startswith("-"), re.sub(r"\D", "", match[1])
    return float(f"{sign}{whole}.{match[2] or ''}{match[3] or ''}")
