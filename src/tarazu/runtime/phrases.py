"""Users' text and long lists, cut to fit a message or a label."""

from collections.abc import Sequence


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def some_of(names: Sequence[str], most: int = 3, separator: str = ", ") -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + rest
