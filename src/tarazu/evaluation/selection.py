"""Choosing a sweep's winner, so that luck on a few rows does not unseat the usual one."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from tarazu.errors import InputError
from tarazu.evaluation.metrics import Metric
from tarazu.evaluation.paired import ties_with_best
from tarazu.evaluation.predictions import Predictions


class Choice(NamedTuple):
    """How a sweep came out.

    Attributes:
        metric: What it was judged by.
        ranked: Every classifier, best first.
        tied: Those that the rows cannot tell from the first, itself included.
        winner: The one to save.
        unsaveable: The one that would have won, if a model file cannot hold it.
    """

    metric: str
    ranked: list[str]
    tied: list[str]
    winner: str
    unsaveable: str | None


def choose(
    runs: Mapping[str, Predictions],
    metric: Metric,
    saveable: Collection[str],
    incumbent: str | None,
) -> Choice:
    """The best of `saveable` by `metric` on `runs`, or `incumbent` if it is not clearly worse."""
    sign = -1 if metric.higher_is_better else 1
    values = {name: sign * metric(run.y, run.probabilities) for name, run in runs.items()}
    if np.isnan(list(values.values())).all():
        raise InputError(f"selection.metric: {metric.name} has no value for any classifier.")
    ranked = sorted(runs, key=lambda name: (np.nan_to_num(values[name], nan=np.inf), name))
    best_saveable = next(name for name in ranked if name in saveable)
    ties = {best: ties_with_best(runs, metric, best) for best in {ranked[0], best_saveable}}

    def winner_against(best: str) -> str:
        return incumbent if incumbent and incumbent in ties[best] else best

    overall, winner = winner_against(ranked[0]), winner_against(best_saveable)
    winner = winner if winner in saveable else best_saveable
    tied = [name for name in ranked if name in ties[ranked[0]]]
    return Choice(metric.name, ranked, tied, winner, None if overall in saveable else overall)
