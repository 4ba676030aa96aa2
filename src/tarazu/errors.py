"""The one error that users are meant to read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in a user's file or settings. Commands print its message, with no traceback."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Open the block's InputErrors with the file or setting that they are about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def shortened(text: str, length: int) -> str:
    """`text`, cut with an ellipsis to at most `length` characters."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def counted(count: int, noun: str) -> str:
    """Such as "1 row", "1,200 rows" or "3 classes"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def some_of(names: Sequence[str], most: int = 3, separator: str = ", ") -> str:
    """The first `most` of `names`, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + rest
