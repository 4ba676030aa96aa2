"""A metric on thousands of resampled sets of rows at once.

Every metric here is a function of a few sums over rows. Adding those up within each group turns
a resample into one row of weights, and all the resamples into one matrix product.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.evaluation import metrics

# Past this many groups, they are dealt into this many blocks. Blocks are as independent as the
# groups in them, so the intervals hold, and the cost of resampling stops growing with the rows.
MOST_BLOCKS = 1000


@dataclass(frozen=True)
class Sums:
    """One run's sums for one metric, and the function from their totals to the metric."""

    by_block: Floats  # (blocks, sums)
    score: Callable[[Floats], Floats]  # (..., sums) -> (...)

    @property
    def totals(self) -> Floats:
        return self.by_block.sum(axis=0)

    def bootstrap(self, draws: int) -> Floats:
        """Totals (draws, sums) over blocks drawn with replacement, the same blocks for any run."""
        return _times_drawn(len(self.by_block), draws) @ self.by_block

    def errors(self, draws: int) -> Floats:
        """How far each bootstrap draw moves the metric."""
        return self.score(self.bootstrap(draws)) - self.score(self.totals)


def swapped_differences(base: Sums, head: Sums, draws: int) -> Floats:
    """Head's metric less base's, after each block has changed sides on the toss of a coin."""
    moved = _coin_tosses(len(base.by_block), draws) @ (head.by_block - base.by_block)
    return head.score(head.totals - moved) - base.score(base.totals + moved)


def ece_of_noise(sums: Sums, draws: int) -> Floats:
    """What these rows would measure if the run were calibrated, so that no gap had a true sign."""
    totals = 2 * (_coin_tosses(len(sums.by_block), draws) @ sums.by_block) - sums.totals
    totals[:, 0] = sums.totals[0]
    return _ece(totals)


def sums_of(name: str, y: Ints, probabilities: Floats, groups: Ints) -> Sums:
    blocks = np.unique(groups, return_inverse=True)[1] % MOST_BLOCKS
    count = int(blocks.max()) + 1

    def add(values: np.ndarray | None = None, column: np.ndarray | int = 0, of: int = 1) -> Floats:
        return np.bincount(blocks * of + column, values, count * of).reshape(count, of) * 1.0

    right = metrics.is_right(y, probabilities)
    match name:
        case "accuracy":
            return Sums(np.hstack([add(), add(right)]), _mean)
        case "log_loss":
            return Sums(np.hstack([add(), add(metrics.row_log_loss(y, probabilities))]), _mean)
        case "brier":
            return Sums(np.hstack([add(), add(metrics.row_brier(y, probabilities))]), _mean)
        case "macro_f1":
            size, predicted = probabilities.shape[1], probabilities.argmax(axis=1)
            counts = add(right, y, size), add(None, y, size), add(None, predicted, size)
            return Sums(np.hstack(counts), _macro_f1)
        case "ece":
            claimed, happened = metrics.claims(y, probabilities)
            gaps = add(happened - claimed, metrics.bin_of(claimed), metrics.CALIBRATION_BINS)
            return Sums(np.hstack([add(), gaps]), _ece)
        case "auc" if probabilities.shape[1] == 2:
            placements = metrics.placements(y == 1, probabilities[:, 1])
            return Sums(np.hstack([add(None, y, 2), add(placements, y, 2)]), _auc_projection)
    raise ValueError(f"{name} has no interval for {probabilities.shape[1]} classes")


def _mean(totals: Floats) -> Floats:
    return totals[..., 1] / totals[..., 0]


def _macro_f1(totals: Floats) -> Floats:
    hits, support, predicted = np.split(totals, 3, axis=-1)
    f1 = 2 * hits / np.maximum(support + predicted, 1)
    return f1.sum(axis=-1) / np.count_nonzero(support, axis=-1)


def _ece(totals: Floats) -> Floats:
    return np.abs(totals[..., 1:]).sum(axis=-1) / totals[..., 0]


def _auc_projection(totals: Floats) -> Floats:
    """The two classes' mean placements, added: it varies as the AUC does, a constant apart."""
    return (totals[..., 2:] / np.maximum(totals[..., :2], 1)).sum(axis=-1)


@lru_cache(maxsize=1)
def _times_drawn(blocks: int, draws: int) -> Floats:
    drawn = np.random.default_rng(0).integers(blocks, size=(draws, blocks))
    drawn += blocks * np.arange(draws)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape) * 1.0


@lru_cache(maxsize=1)
def _coin_tosses(blocks: int, draws: int) -> Floats:
    return np.random.default_rng(1).integers(2, size=(draws, blocks), dtype=np.uint8) * 1.0
