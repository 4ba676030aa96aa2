"""A metric on thousands of resampled sets of rows.

Where a metric is a function of sums over rows, adding those up within each group turns a resample
into one row of weights, and all the resamples into one matrix product. Any other function is
called on each resample in turn.
"""

import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.errors import InputError
from tarazu.evaluation.metrics import Metric, SumMetric, mean_of
from tarazu.evaluation.predictions import Predictions

# More groups than this are merged into this many blocks. Blocks are as independent as the groups
# in them, so the intervals hold, and the cost of resampling stops growing with the rows.
MOST_BLOCKS = 1000
# A large sweep asks for more draws than memory holds. Its tests then extrapolate the tail.
MOST_DRAWS, MOST_CALLED_DRAWS = 9999, 399
_CHECKED_DRAWS = 4


@dataclass(frozen=True)
class SumResampler:
    """One run's resamples, for a metric that is a function of sums over rows."""

    by_block: Floats  # (blocks, sums)
    score: Any  # totals (..., sums) -> (...)
    draws: int
    is_share: bool  # it lies between 0 and 1, as a share of rows does

    def bootstrap_errors(self) -> Floats:
        """How far each bootstrap draw moves the metric, (draws,). All runs draw alike."""
        drawn = _bootstrap_weights(len(self.by_block), self.draws) @ self.by_block
        return self.score(drawn) - self.score(self.by_block.sum(axis=0))

    def permutation_differences(self, base: Self) -> Floats:
        """This run's metric less `base`'s, (draws,), with a random half of the blocks swapped."""
        moved = _coin_tosses(len(self.by_block), self.draws) @ (self.by_block - base.by_block)
        own, other = self.by_block.sum(axis=0), base.by_block.sum(axis=0)
        return self.score(own - moved) - self.score(other + moved)

    def sign_flipped(self) -> Floats:
        """The ECE that noise alone gives a calibrated run, (draws,): blocks get random signs."""
        totals = (2 * _coin_tosses(len(self.by_block), self.draws) - 1) @ self.by_block
        totals[:, 0] = self.by_block[:, 0].sum()
        return self.score(totals)


@dataclass(frozen=True)
class CallResampler:
    """The same resamples, for any function. A draw on which it is undefined gives NaN."""

    metric: Metric
    run: Predictions
    blocks: Ints  # each row's
    draws: int

    def bootstrap_errors(self) -> Floats:
        """As `SumResampler.bootstrap_errors`."""
        everything = np.arange(len(self.run))
        drawn = _bootstrap_weights(int(self.blocks.max()) + 1, self.draws).astype(int)
        values = [self._on(everything.repeat(times[self.blocks])) for times in drawn]
        return np.array(values) - self._on(everything)

    def permutation_differences(self, base: Self) -> Floats:
        """As `SumResampler.permutation_differences`."""
        y, own, other = self.run.y, self.run.probabilities, base.run.probabilities
        differences = []
        for tosses in _coin_tosses(int(self.blocks.max()) + 1, self.draws):
            swapped = tosses[self.blocks, None] > 0
            after, before = np.where(swapped, other, own), np.where(swapped, own, other)
            differences.append(self._value(y, after) - self._value(y, before))
        return np.array(differences)

    def as_mean(self, draws: int) -> SumResampler | None:
        """The far faster `SumResampler`, if the function proves to be a mean over rows."""
        counts = np.bincount(self.blocks)
        values = []
        for rows in np.split(np.argsort(self.blocks, kind="stable"), counts.cumsum()[:-1]):
            values.append(self._on(rows))
            if np.isnan(values[-1]):
                return None
        totals = counts * np.array(values)
        is_share = np.allclose(totals, np.clip(totals.round(), 0, counts), rtol=0, atol=1e-9)
        by_block = np.column_stack([counts, totals])
        checked = SumResampler(by_block, mean_of, _CHECKED_DRAWS, is_share).bootstrap_errors()
        expected = CallResampler(
            self.metric, self.run, self.blocks, _CHECKED_DRAWS
        ).bootstrap_errors()
        whole = self._on(np.arange(len(self.run)))
        agrees = np.allclose(
            [mean_of(by_block.sum(axis=0)), *checked], [whole, *expected], 1e-7, 1e-12
        )
        return SumResampler(by_block, mean_of, draws, is_share) if agrees else None

    def _on(self, rows: Ints) -> float:
        return self._value(self.run.y[rows], self.run.probabilities[rows])

    def _value(self, y: Ints, probabilities: Floats) -> float:
        # A resample may lack a class, of which a function warns, or which it refuses.
        with warnings.catch_warnings(action="ignore"):
            try:
                return self.metric(y, probabilities)
            except InputError:
                return np.nan


def resamplers(metric: Metric, draws: int, *runs: Predictions) -> list[Any]:
    """A resampler for each of `runs`, which hold the same rows. All are of one kind."""
    blocks = np.unique(runs[0].groups, return_inverse=True)[1] % MOST_BLOCKS
    draws = min(draws, MOST_DRAWS)
    if isinstance(metric, SumMetric):
        sums = (metric.sums(run.y, run.probabilities, blocks) for run in runs)
        return [
            SumResampler(each, metric.function, draws, metric.higher_is_better) for each in sums
        ]
    calls = [CallResampler(metric, run, blocks, min(draws, MOST_CALLED_DRAWS)) for run in runs]
    means = [each.as_mean(draws) for each in calls]
    return means if all(means) else calls


@lru_cache(maxsize=3)
def _bootstrap_weights(blocks: int, draws: int) -> Floats:
    drawn = np.random.default_rng(0).integers(blocks, size=(draws, blocks))
    drawn += blocks * np.arange(draws)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape) * 1.0


@lru_cache(maxsize=1)
def _coin_tosses(blocks: int, draws: int) -> Floats:
    return np.random.default_rng(1).integers(2, size=(draws, blocks), dtype=np.uint8) * 1.0
