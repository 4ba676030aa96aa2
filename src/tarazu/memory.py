"""Keeping allocators from sitting on freed memory, which adds much to a large fit's peak."""

import ctypes
import mmap
import os
import sys
from pathlib import Path
from weakref import WeakSet

_M_ARENA_MAX = -8  # from glibc's malloc.h
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_mapped_files = WeakSet[mmap.mmap]()


def share_one_heap() -> None:
    """Let Arrow and every thread reuse what the others free. Only for a process of our own."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Hand freed memory back to the system, after a step that used much."""
    import pyarrow as pa

    release_files()
    pa.default_memory_pool().release_unused()
    if malloc_trim := getattr(_libc, "malloc_trim", None):
        malloc_trim(0)


def map_file(path: Path) -> mmap.mmap:
    """The file's bytes, which take memory only from their use until `release_files`."""
    with path.open("rb") as file:
        _mapped_files.add(mapped := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return mapped


def release_files() -> None:
    """Let go of what has been read of mapped files. The system reads it again if it is used."""
    if sys.platform != "win32":
        for mapped in list(_mapped_files):
            mapped.madvise(mmap.MADV_DONTNEED)
