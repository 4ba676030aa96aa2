"""Keeping allocators from sitting on freed memory, which adds much to a large fit's peak."""

import ctypes
import os
import sys

_M_ARENA_MAX = -8  # from glibc's malloc.h
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Let Arrow and every thread reuse what the others free. Only for a process of our own."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Hand freed memory back to the system, after a step that used much."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if malloc_trim := getattr(_libc, "malloc_trim", None):
        malloc_trim(0)
