"""A quick start for our own short-lived processes: the stages and the command line."""

import gc
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from types import ModuleType

# SciPy and scikit-learn import these and seldom use them. They take half of the import time.
SELDOM_USED = ("numpy.f2py", "numpy.testing", "scipy.stats")


class _LoadOnFirstUse:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in SELDOM_USED else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


def start_quickly() -> None:
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage
    # Once glibc has freed a block this large, it reuses the memory of smaller ones. Until then it
    # asks the kernel anew for each of NumPy's temporaries, which can double a solver's time.
    bytes(30 << 20)
    sys.meta_path.insert(0, _LoadOnFirstUse())
