"""The one error that users are meant to read."""

from collections.abc import Iterator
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
