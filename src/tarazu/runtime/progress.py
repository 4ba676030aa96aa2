"""A progress bar for long work on a terminal, and silence in a log."""

import sys
from collections.abc import Iterable


def progress[T](steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    if not (sys.stderr and sys.stderr.isatty()):
        return steps
    from tqdm import tqdm

    return tqdm(steps, desc=description, total=total, delay=1, leave=False)
