"""Print the decision function's CPU time, beside what its products and exponentials alone take.

Run `python benchmarks/svm_limit.py`. Those two are timed on one tile that never leaves the cache.
"""

import time
import timeit
from collections.abc import Callable

import numpy as np
from accuracy import print_row
from sklearn.svm import SVC
from svm import ROWS, table

import tarazu
from tarazu.parallel import one_blas_thread

TILE = 36, 240  # the shape at which OpenBLAS multiplies fastest


def cpu_seconds(work: Callable[[], object], calls: int = 1) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=calls, repeat=9)) / calls


def measure(features: int, gamma: float | str) -> None:
    X, y, rows = table(features)
    svc, rng = SVC(gamma=gamma, C=100).fit(X, y), np.random.default_rng(0)
    left, right = rng.random((TILE[0], features + 2)), -rng.random((features + 2, TILE[1]))
    tile, values = left @ right, np.empty(TILE)
    tiles = ROWS * len(svc.support_) / tile.size
    ours = cpu_seconds(lambda: tarazu.decision_function(svc, rows))
    product = tiles * cpu_seconds(lambda: np.matmul(left, right, out=values), 200)
    exp = tiles * cpu_seconds(lambda: np.exp2(tile, out=values), 200)
    times = (f"{1000 * seconds:.1f} ms" for seconds in (ours, product, exp))
    rate = 2 * (features + 2) * tile.size * tiles / product / 1e9
    print_row(str(features), str(gamma), *times, f"{(product + exp) / ours:.0%}", f"{rate:.0f}")


if __name__ == "__main__":
    print_row("Features", "γ", "Ours", "Product alone", "exp2 alone", "Their share", "GFLOP/s")
    print_row("---", "---", *["---:"] * 5)
    with one_blas_thread():
        measure(5, "scale")
        measure(100, 0.001)
