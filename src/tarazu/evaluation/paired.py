"""Whether a metric moved by more than chance: 95% intervals, p-values and verdicts.

Near-duplicates always count as one piece of evidence: a group is resampled as a whole.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import lgamma, log, sqrt

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.evaluation.matching import Matched
from tarazu.evaluation.metrics import HIGHER_IS_BETTER, METRICS, is_right, rounded
from tarazu.evaluation.predictions import Predictions
from tarazu.evaluation.resampling import Sums, ece_of_noise, sums_of, swapped_differences

ALPHA = 0.05
DRAWS = 1999
_Z = 1.959964


class Verdict(StrEnum):
    SAME = "same"
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "no clear change"
    NOT_COMPARABLE = "not comparable"


@dataclass(frozen=True)
class Change:
    """A metric in two runs. `low` and `high` bound head less base; `p` is two-sided."""

    base: float | None
    head: float | None
    low: float | None = None
    high: float | None = None
    verdict: Verdict = Verdict.NOT_COMPARABLE
    p: float | None = None


def intervals(run: Predictions, names: Iterable[str]) -> dict[str, tuple[float, float]]:
    """Each metric's 95% interval on one run's rows. The AUC needs two classes, both present."""
    return {name: _interval(name, run) for name in names}


def compare(name: str, matched: Matched, draws: int = DRAWS) -> Change:
    """The change in one metric on the matched rows. The verdict is read off the interval."""
    base, head = (METRICS[name](run.y, run.probabilities) for run in (matched.base, matched.head))
    if np.isnan(head):
        return Change(None, None)
    if matched.identical:
        return Change(rounded(head), rounded(head), 0.0, 0.0, Verdict.SAME, 1.0)
    difference = head - base
    if name == "accuracy":
        margin, p = _accuracy_test(matched)
    else:
        margin, p = _resampled_test(name, matched, abs(difference), draws)
    low, high = rounded(difference - margin) or 0.0, rounded(difference + margin) or 0.0
    if low <= 0 <= high:
        # A margin that vanishes in rounding is no ground for a claim, here or in a ranking.
        verdict, p = Verdict.UNCLEAR, (p if p > ALPHA else 1.0)
    else:
        improved = (difference > 0) == (name in HIGHER_IS_BETTER)
        verdict = Verdict.BETTER if improved else Verdict.WORSE
    return Change(rounded(base), rounded(head), low, high, verdict, p)


def mcnemar(gains: Ints) -> tuple[int, float]:
    """McNemar's exact test, from each group's rows fixed less rows broken.

    Returns the largest net gain that chance explains, and the two-sided p-value. A group's gain
    has one sign to toss for, so with groups of one row this is the usual binomial test.
    """
    chances: Floats = np.ones(1)
    sizes, counts = np.unique(np.abs(gains[gains != 0]), return_counts=True)
    for size, count in zip(sizes.tolist(), counts.tolist(), strict=True):
        spaced = np.zeros(size * count + 1)
        spaced[::size] = _fair_binomial(count)
        chances = np.convolve(chances, spaced)
    total = len(chances) - 1
    # Entry k: the chance of a net gain as far from 0 as total - 2k.
    tails = np.minimum(2 * chances.cumsum(), 1)
    explained = total - 2 * int(np.argmax(tails > ALPHA))
    return explained, float(tails[(total - abs(int(gains.sum()))) // 2])


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


def _accuracy_test(matched: Matched) -> tuple[float, float]:
    before, after = (is_right(run.y, run.probabilities) for run in (matched.base, matched.head))
    gains = np.bincount(matched.head.groups, after * 1.0 - before).astype(int)
    explained, p = mcnemar(gains)
    # Net gains move in steps of 2, so 1 more stays short of the first that is rejected. Runs that
    # agree on every row seen may still differ on 3 in as many: the rule of three.
    return max(explained + 1, 3) / len(after), p


def _resampled_test(name: str, matched: Matched, size: float, draws: int) -> tuple[float, float]:
    """The margin and p-value of whichever is more cautious, the bootstrap or the swap test.

    The bootstrap alone claims too much on few rows and rare classes. Swapping is exact when the
    runs are interchangeable, but runs can be equally good without being so.
    """
    base, head = _sums(name, matched.base), _sums(name, matched.head)
    by_chance = np.abs(
        [head.errors(draws) - base.errors(draws), swapped_differences(base, head, draws)]
    )
    if name == "ece":
        # Noise inflates the ECE, and inflates it more for the run that is less sure.
        by_chance[0] += abs((ece_of_noise(head, draws) - ece_of_noise(base, draws)).mean())
    as_large = (by_chance >= size * (1 - 1e-9)).sum(axis=1).max()
    return max(map(_margin, by_chance)), float((as_large + 1) / (draws + 1))


def _interval(name: str, run: Predictions) -> tuple[float, float]:
    value, sums = METRICS[name](run.y, run.probabilities), _sums(name, run)
    # The bootstrap cannot see that noise only ever adds to a measured ECE.
    margin = _margin(ece_of_noise(sums, DRAWS) if name == "ece" else np.abs(sums.errors(DRAWS)))
    low, high = value - margin, value + margin
    if name in HIGHER_IS_BETTER:
        # Resampling a run with hardly an error shows hardly any doubt. Wilson's interval does.
        wilson_low, wilson_high = _wilson(value, len(np.unique(run.groups)))
        low, high = min(low, wilson_low), min(max(high, wilson_high), 1)
    return rounded(max(low, 0)) or 0.0, rounded(high) or 0.0


def _sums(name: str, run: Predictions) -> Sums:
    return sums_of(name, run.y, run.probabilities, run.groups)


def _margin(sizes: Floats) -> float:
    """The size that an observed one must exceed for its p-value to be at most ALPHA."""
    return float(np.sort(sizes)[-int(ALPHA * (len(sizes) + 1))])


def _wilson(share: float, trials: int) -> tuple[float, float]:
    centre = share * trials + _Z**2 / 2
    spread = _Z * sqrt(max(share * (1 - share), 0) * trials + _Z**2 / 4)
    return (centre - spread) / (trials + _Z**2), (centre + spread) / (trials + _Z**2)


def _fair_binomial(tosses: int) -> Floats:
    log_factorials = np.array([lgamma(k + 1) for k in range(tosses + 1)])
    return np.exp(log_factorials[-1] - log_factorials - log_factorials[::-1] - tosses * log(2))
