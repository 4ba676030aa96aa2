"""Settings that were each run with several seeds: their order, and which tie with the best.

Repeats draw their rows from one corpus, so they are not independent, and a plain t-test over them
finds differences that more data would not bear out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from math import sqrt
from typing import Any

import numpy as np

from tarazu.evaluation.matching import Matched, match
from tarazu.evaluation.metrics import Metric, rounded
from tarazu.evaluation.paired import ALPHA, Z, against_best, compare, count_pairs, draws_for, holm
from tarazu.evaluation.predictions import Predictions

type Repeats = Mapping[Any, Predictions]  # one setting's rows of one split, by seed

_DRAWS_FOR_A_VARIANCE = 399


class Standing(StrEnum):
    """Where a setting stands beside the best."""

    BEST = "best"
    SAME = "same as best"
    TIED = "tied with best"
    WORSE = "worse"
    NOT_COMPARABLE = "not comparable"
    NO_PREDICTIONS = "no predictions"
    FAILED = "failed"
    QUEUED = "queued"


CONTENDERS = (Standing.BEST, Standing.SAME, Standing.TIED)


@dataclass(frozen=True)
class Result:
    """One setting's metric over its repeats."""

    value: float | None  # the mean
    std: float | None  # the sample standard deviation; None for one run
    standing: Standing
    p: float | None  # against the best, Holm-corrected


def standings[K](
    settings: Mapping[K, Repeats], metric: Metric, trials: Mapping[K, int] | None = None
) -> dict[K, Result]:
    """Each setting's result: best first, and last those that held out other rows than most.

    Args:
        trials: For a setting that a search chose on these rows, of how many it is the best.
    """
    if kept := [run.kept for repeats in settings.values() for run in repeats.values() if run.kept]:
        # Otherwise what one file left out would move it in the order.
        settings = {
            key: {seed: run.cut(min(kept)) for seed, run in repeats.items()}
            for key, repeats in settings.items()
        }
    values = {
        key: {seed: metric(run.y, run.probabilities) for seed, run in repeats.items()}
        for key, repeats in settings.items()
    }
    defined = {key: settings[key] for key in settings if np.isfinite([*values[key].values()]).all()}
    sign = -1 if metric.higher_is_better else 1
    order: list[K] = []
    p_values: dict[K, float] = {}
    same: set[K] = set()
    if defined:
        reference = _reference_setting(defined)
        # Seed by seed, so that a setting gains nothing from having run with the easier seeds.
        losses = {
            key: sign * np.mean([values[key][a] - values[reference][b] for a, b in seeds])
            for key in defined
            if (seeds := _paired_seeds(defined[key], defined[reference]))
        }
        order = sorted(losses, key=lambda key: losses[key].round(12))
        p_values, same = _against_best({key: defined[key] for key in order}, metric, trials or {})

    results = {}
    others = sorted(set(settings) - set(order), key=list(settings).index)
    for key in [*order, *others]:
        own, p = [*values[key].values()], p_values.get(key)
        if key in order[:1]:
            standing, p = Standing.BEST, None
        elif key in same:
            standing, p = Standing.SAME, None
        elif p is None:
            standing = Standing.NOT_COMPARABLE
        else:
            standing, p = Standing.WORSE if p <= ALPHA else Standing.TIED, rounded(p)
        std = rounded(float(np.std(own, ddof=1))) if len(own) > 1 else None
        results[key] = Result(rounded(float(np.mean(own))), std, standing, p)
    return results


def overlap_of(runs: Sequence[Predictions]) -> float:
    """The mean share of its rows that one of two or more runs has in common with another."""
    ids = [set(run.ids.tolist()) for run in runs]
    return float(np.mean([len(a & b) / max(len(a), len(b)) for a, b in combinations(ids, 2)]))


def _reference_setting[K](settings: Mapping[K, Repeats]) -> K:
    """The setting whose held-out rows most runs share. Of equals the last: a baseline is first."""
    rows = {key: [run.ids.tobytes() for run in settings[key].values()] for key in settings}
    of_all_runs = [ids for own in rows.values() for ids in own]
    return max(reversed(rows), key=lambda key: sum(map(of_all_runs.count, rows[key])))


def _paired_seeds(first: Repeats, second: Repeats) -> list[tuple[Any, Any]]:
    """The seeds of runs that can be compared: the same seeds, or else each setting's first."""
    seeds = [(seed, seed) for seed in first if seed in second] or [(min(first), min(second))]
    return [
        (a, b)
        for a, b in seeds
        if np.array_equal(first[a].ids, second[b].ids) or match(first[a], second[b]).comparable
    ]


def _against_best[K](
    settings: Mapping[K, Repeats], metric: Metric, trials: Mapping[K, int]
) -> tuple[dict[K, float], set[K]]:
    """Holm-corrected p-values against the first setting, and those with its very predictions."""
    best, *others = settings
    seeds = {key: _paired_seeds(settings[key], settings[best]) for key in others}

    def with_best(key: K) -> Iterator[Matched]:
        return (match(settings[key][a], settings[best][b]) for a, b in seeds[key])

    same = {key for key in others if seeds[key] and all(m.identical for m in with_best(key))}
    if all(len(repeats) == 1 for repeats in settings.values()):
        runs = {key: run for key in settings for run in settings[key].values()}
        return against_best(runs, metric, best, trials), same

    # The same rows chose the best, so the family is every pair. A pair left untested counts as 1.
    distinct = [key for key in settings if key not in same]
    of_best = max(trials.get(key, 1) for key in (best, *same))
    family, tested = count_pairs([of_best, *(trials.get(key, 1) for key in distinct[1:])]), {}
    for key in distinct[1:]:
        shared = [settings[best][seed] for seed, _ in _paired_seeds(settings[best], settings[key])]
        overlap = overlap_of(shared) if len(shared) > 1 else 1
        if shared and (p := _row_test(metric, [*with_best(key)], overlap, family)) is not None:
            tested[key] = p
    return dict(zip(tested, holm([*tested.values()], family), strict=True)), same


def _row_test(metric: Metric, matches: list[Matched], overlap: float, family: int) -> float | None:
    """A p-value whose variance is the paired row test's, plus that of the mean over seeds.

    As in Nadeau and Bengio (2003), the rows that repeats share do not average out. Their own test
    takes the variance from the seeds alone, and with five it cannot tell 0.57 from 0.89.
    """
    if len(matches) == 1:
        return compare(metric, matches[0], draws_for(family)).p
    changes = [compare(metric, matched, _DRAWS_FOR_A_VARIANCE) for matched in matches]
    bounds = np.array([(change.low, change.high) for change in changes], float)
    if np.isnan(bounds).any():
        return None
    differences = bounds.mean(axis=1)
    of_rows = np.mean((np.diff(bounds) / (2 * Z)) ** 2) * (overlap + (1 - overlap) / len(changes))
    of_seeds = differences.var(ddof=1) / len(changes)
    # Welch and Satterthwaite's degrees of freedom. The rows' part is taken as known.
    degrees = (len(changes) - 1) * (1 + of_rows / max(of_seeds, 1e-20)) ** 2
    return _t_test(differences.mean(), of_rows + of_seeds, min(degrees, 1e6))


def _t_test(mean: float, variance: float, degrees: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(degrees, -abs(mean) / sqrt(variance))) if variance > 1e-20 else 1.0
