"""How a recipe fares on articles that came after those it learnt from."""

from collections.abc import Callable
from math import hypot
from typing import Any, NamedTuple

import numpy as np

from tarazu.arrays import Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.corpus.split import Labels, split_by_time
from tarazu.errors import InputError
from tarazu.evaluation.held_out import predictions_of
from tarazu.evaluation.metrics import HEADLINE_METRICS, METRICS, majority_baseline
from tarazu.evaluation.paired import intervals
from tarazu.evaluation.predictions import Predictions
from tarazu.model.fitting import Fitted

LATER_SHARE = 0.2


class Forward(NamedTuple):
    """Predictions of the newest rows, their record for `--accuracy`, and facts for the report."""

    run: Predictions
    track_record: TrackRecord
    facts: dict[str, Any]


def try_forward(
    fit: Callable[[Ints], Fitted], labels: Labels, member: Predictions
) -> Forward | None:
    """`fit` the oldest 80% of the dated rows, score the rest, and set that beside `member`'s rows.

    None where too few rows have dates, or too few dates differ.
    """
    try:
        split = split_by_time(labels, validation=LATER_SHARE, test=LATER_SHARE)
    except InputError:
        return None
    earlier, later = split.training, split.rows("test")
    if len(np.unique(labels.corrected[earlier])) < 2:
        return None
    fitted = fit(earlier)
    probabilities, y = fitted.predict_proba(later), labels.y[later]
    run = predictions_of(labels, later, probabilities, "test")
    fields, unfamiliar = fitted.features.filled[later], fitted.verdicts.unfamiliar[later]
    record = TrackRecord.from_held_out(probabilities, y, run.groups, fields, unfamiliar)
    facts = {
        "trained_on": len(earlier),
        "rows": len(later),
        "intervals": intervals(run, HEADLINE_METRICS),
        "baseline": majority_baseline(y, labels.classes),
        # Under split=time these are the test rows, and only the validation rows can show a drift.
        "worse_than": [
            side
            for side in ("validation", "test")
            if any(_is_worse(name, run, member.on(side)) for name in ("accuracy", "log_loss"))
        ],
        "new_classes": _classes_only_in(labels, later, earlier),
        "vanished_classes": _classes_only_in(labels, earlier, later),
    }
    return Forward(run, record, facts)


def _is_worse(name: str, later: Predictions, other: Predictions) -> bool:
    """By Newcombe's method: the gap exceeds the two intervals' near sides, added in quadrature."""
    metric = METRICS[name]
    values = [metric(run.y, run.probabilities) for run in (later, other)]
    bounds = [intervals(run, [metric])[name] or (-np.inf, np.inf) for run in (later, other)]
    low, high = (0, 1) if metric.higher_is_better else (1, 0)
    margin = hypot(bounds[low][1] - values[low], values[high] - bounds[high][0])
    return bool(values[high] - values[low] > margin)


def _classes_only_in(labels: Labels, rows: Ints, others: Ints) -> dict[str, int]:
    """The classes that `rows` have and `others` lack, with their numbers of rows."""
    y = labels.y[rows]
    codes, counts = np.unique(y[~np.isin(y, labels.y[others])], return_counts=True)
    return {labels.classes[code]: int(count) for code, count in zip(codes, counts, strict=True)}
