"""Whether a metric moved by more than chance: 95% intervals, p-values and verdicts.

Near-duplicates always count as one piece of evidence: a group is resampled as a whole.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from hashlib import md5
from math import erfc, lgamma, log, sqrt
from statistics import NormalDist

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.evaluation.matching import Matched, match
from tarazu.evaluation.metrics import (
    Metric,
    Metrics,
    SumMetric,
    accuracy,
    by_name,
    ece,
    is_right,
    rounded,
)
from tarazu.evaluation.predictions import Predictions
from tarazu.evaluation.resampling import SumResampler, resamplers

ALPHA = 0.05
DRAWS = 1999
Z = 1.959964


class Verdict(StrEnum):
    """What a comparison of two runs says of one metric."""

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


def intervals(run: Predictions, metrics: Metrics) -> dict[str, tuple[float, float] | None]:
    """Each metric's 95% interval on one run's rows, or None where the metric is undefined."""
    return {name: _interval(metric, run) for name, metric in by_name(metrics).items()}


def wilson(share: float, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a `share` of independent `trials`. With none, it is 0 to 1."""
    centre = share * trials + Z**2 / 2
    spread = Z * sqrt(max(share * (1 - share), 0) * trials + Z**2 / 4)
    return (centre - spread) / (trials + Z**2), (centre + spread) / (trials + Z**2)


def compare(metric: Metric, matched: Matched, draws: int = DRAWS, tests: int = 1) -> Change:
    """The change in one metric on the matched rows. The verdict is read off the interval.

    Args:
        tests: Of how many comparisons on these rows this one was picked. Bonferroni's correction
            widens the interval, by the ratio of normal quantiles.
    """
    base, head = (metric(run.y, run.probabilities) for run in (matched.base, matched.head))
    difference = head - base
    if np.isnan(difference):
        return Change(rounded(base), rounded(head))
    if matched.identical:
        return Change(rounded(head), rounded(head), 0.0, 0.0, Verdict.SAME, 1.0)
    if metric is accuracy:
        margin, p = _accuracy_test(matched)
    else:
        margin, p = _resampled_test(metric, matched, abs(difference), draws)
    if np.isnan(margin):
        return Change(rounded(base), rounded(head))
    if tests > 1:
        margin, p = margin * NormalDist().inv_cdf(1 - ALPHA / 2 / tests) / Z, min(p * tests, 1)
    low, high = rounded(difference - margin) or 0.0, rounded(difference + margin) or 0.0
    if low <= 0 <= high:
        # An interval that reaches 0 only by rounding must not give a ranking a small p-value.
        verdict, p = Verdict.UNCLEAR, (p if p > ALPHA else 1.0)
    else:
        improved = (difference > 0) == metric.higher_is_better
        verdict = Verdict.BETTER if improved else Verdict.WORSE
    return Change(rounded(base), rounded(head), low, high, verdict, p)


def against_best[K](
    runs: Mapping[K, Predictions], metric: Metric, best: K, trials: Mapping[K, int] | None = None
) -> dict[K, float]:
    """Each run's p-value against `runs[best]` on the rows given, after Holm's correction.

    The same rows chose the best, so the correction is over every pair of runs. A run with the
    best's own predictions gets 1, and one that cannot be compared with it is left out.

    Args:
        trials: For a run that a search chose on these rows, of how many it is the best.
    """
    # Runs with the same predictions, such as a baseline and its place in a grid, are one test.
    tests = {key: md5(run.probabilities.tobytes()).digest() for key, run in runs.items()}
    sizes: dict[bytes, int] = {}
    for key, test in tests.items():
        sizes[test] = max(sizes.get(test, 1), (trials or {}).get(key, 1))
    pairs = count_pairs(sizes.values())
    draws, p_values = draws_for(pairs), {}
    for test, key in {test: key for key, test in tests.items() if test != tests[best]}.items():
        matched = match(runs[key], runs[best])
        if matched.comparable and (p := compare(metric, matched, draws).p) is not None:
            p_values[test] = p
    corrected = dict(zip(p_values, holm([*p_values.values()], pairs), strict=True))
    corrected[tests[best]] = 1.0
    return {key: corrected[test] for key, test in tests.items() if test in corrected}


def ties_with_best(runs: Mapping[str, Predictions], metric: Metric, best: str) -> set[str]:
    """The runs that the rows given cannot tell from `best`, which is one of them.

    Pass one split's rows: `{name: run.on("validation")}`.
    """
    return {name for name, p in against_best(runs, metric, best).items() if p > ALPHA}


def count_pairs(trials: Iterable[int]) -> int:
    """How many comparisons stand behind some runs, each the best of so many `trials`.

    Any trial of one run might have been set against any trial of another.
    """
    sizes = list(trials)
    return (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2


def draws_for(tests: int) -> int:
    """Enough draws that a p-value can get under Holm's strictest threshold for so many tests."""
    return max(DRAWS, round(2 * tests / ALPHA) - 1)


def mcnemar(gains: Ints) -> tuple[int, float]:
    """McNemar's exact test, from each group's rows fixed less rows broken.

    Returns the largest net gain that chance explains, and the two-sided p-value. Under the null
    each group's gain has a random sign, so with groups of one row this is the usual binomial test.
    """
    chances: Floats = np.ones(1)
    sizes, counts = np.unique(np.abs(gains[gains != 0]), return_counts=True)
    for size, count in zip(sizes.tolist(), counts.tolist(), strict=True):
        spaced = np.zeros(size * count + 1)
        spaced[::size] = _binomial_pmf(count)
        chances = np.convolve(chances, spaced)
    total = len(chances) - 1
    # Entry k: the chance of a net gain as far from 0 as total - 2k.
    tails = np.minimum(2 * chances.cumsum(), 1)
    explained = total - 2 * int(np.argmax(tails > ALPHA))
    return explained, float(tails[(total - abs(int(gains.sum()))) // 2])


def holm(p_values: Sequence[float], tests: int = 0) -> list[float]:
    """Holm's adjusted p-values, in the order given, from a family of at least `tests` tests."""
    order = np.argsort(p_values, kind="stable")
    remaining = max(tests, len(order)) - np.arange(len(order))
    scaled = np.asarray(p_values, float)[order] * remaining
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


def _accuracy_test(matched: Matched) -> tuple[float, float]:
    before, after = (is_right(run.y, run.probabilities) for run in (matched.base, matched.head))
    gains = np.bincount(matched.head.groups, after * 1.0 - before).astype(int)
    explained, p = mcnemar(gains)
    # Net gains move in steps of 2, so 1 more stays short of the first that is rejected. Runs that
    # agree on every row seen may still differ on 3 in as many: the rule of three.
    return max(explained + 1, 3) / len(after), p


def _resampled_test(
    metric: Metric, matched: Matched, size: float, draws: int
) -> tuple[float, float]:
    """The margin and p-value of the paired bootstrap or the permutation test, whichever is wider.

    The bootstrap alone claims too much on few rows and rare classes. The permutation test is exact
    for exchangeable runs, but runs can be equally good without being exchangeable.
    """
    base, head = resamplers(metric, draws, matched.base, matched.head)
    by_chance = np.abs(
        [head.bootstrap_errors() - base.bootstrap_errors(), head.permutation_differences(base)]
    )
    if metric is ece:
        # Noise inflates the ECE, and inflates it more for the run that is less sure.
        by_chance[0] += abs((head.sign_flipped() - base.sign_flipped()).mean())
    as_large = (by_chance >= size * (1 - 1e-9)).sum(axis=1)
    p = ((as_large + 1) / (np.isfinite(by_chance).sum(axis=1) + 1)).max()
    margin = np.max([_margin(sizes) for sizes in by_chance])
    if head.draws < draws and margin > 0 and not as_large.any():
        # With fewer draws than were asked for, a normal tail reaches Holm's thresholds.
        p = min(p, erfc(size / margin * Z / sqrt(2)))
    return float(margin), float(p)


def _interval(metric: Metric, run: Predictions) -> tuple[float, float] | None:
    if np.isnan(value := metric(run.y, run.probabilities)):
        return None
    [resampler] = resamplers(metric, DRAWS, run)
    # The bootstrap cannot see that noise only ever adds to a measured ECE.
    errors = resampler.sign_flipped() if metric is ece else resampler.bootstrap_errors()
    if np.isnan(margin := _margin(np.abs(errors))):
        return None
    low, high = value - margin, value + margin
    if isinstance(resampler, SumResampler) and resampler.is_share:
        # With almost no errors the bootstrap's interval collapses, and Wilson's does not.
        wilson_low, wilson_high = wilson(value, len(np.unique(run.groups)))
        low, high = max(min(low, wilson_low), 0), min(max(high, wilson_high), 1)
    elif isinstance(metric, SumMetric):
        low = max(low, 0)
    else:
        # A user's metric has no known range, so clip to the range of its resamples.
        low, high = np.clip([low, high], *(value + f([0, *errors]) for f in (np.nanmin, np.nanmax)))
    return rounded(low) or 0.0, rounded(high) or 0.0


def _margin(sizes: Floats) -> float:
    """The size that an observed one must exceed for its p-value to be at most ALPHA.

    It is NaN where the metric is undefined on most resamples.
    """
    defined = np.sort(sizes[np.isfinite(sizes)])
    if 2 * len(defined) < len(sizes):
        return np.nan
    return float(defined[-int(ALPHA * (len(defined) + 1))])


def _binomial_pmf(tosses: int) -> Floats:
    log_factorials = np.array([lgamma(k + 1) for k in range(tosses + 1)])
    return np.exp(log_factorials[-1] - log_factorials - log_factorials[::-1] - tosses * log(2))
