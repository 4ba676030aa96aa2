"""Numbers as people and spreadsheets type them: 1,234.5 or 1.234,5 or ۱٬۲۳۴٫۵."""

import math
import re
import unicodedata
from decimal import Decimal
from typing import Any, Literal

type Mark = Literal[".", ","]  # the decimal mark

# The Persian marks and a space between thousands mean one thing only.
_SIGNS = str.maketrans("−–،'’ ", "--,٬٬٬", "\u200e\u200f\u061c")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:(?!0)\d{{1,3}}(?:[{thousands}٬]\d{{3}})+|\d*)"
    return re.compile(rf"[+-]?({whole})(?:[{decimal}٫](\d*))?([eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def parse_number(cell: Any, mark: Mark) -> float:
    """The cell's value where `mark` is the decimal mark, or NaN if it is no number that way."""
    if not isinstance(cell, str):
        return float(Decimal(cell)) if isinstance(cell, int | float | Decimal) else math.nan
    text = unicodedata.normalize("NFKC", cell).strip().translate(_SIGNS)
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    if text[:1] + text[-1:] == "()":
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    match = _PATTERNS[mark].fullmatch(text)
    if not match or not (match[1] or match[2]):
        return math.nan
    sign, whole = "-" * text.startswith("-"), re.sub(r"\D", "", match[1])
    return float(f"{sign}{whole}.{match[2] or ''}{match[3] or ''}")
