"""What share of articles `tarazu predict --accuracy` labels, at several accuracies."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tarazu.calibration.assurance import TrackRecord
from tarazu.errors import InputError
from tarazu.evaluation.curves import accuracy_by_share
from tarazu.evaluation.metrics import rounded

USUAL_ACCURACIES = (0.8, 0.9, 0.95)
_CURVE_POINTS = 40


def automation(
    record: TrackRecord, accuracies: Iterable[float], test: TrackRecord | None
) -> dict[str, Any]:
    """The risk-coverage curve of a model's `record`, and its rule at each of `accuracies`.

    Args:
        test: Other rows to try the rule on, or None.

    Returns:
        `rows` on record, the `unfamiliar_share` of them, the `curve`, and `levels`. A level has its
        `accuracy`, the largest `observed_share` of the record that reached it, and a `threshold` if
        it can be guaranteed. Then `record` and `test` each hold the `share` labelled and the
        `accuracy` of those labels.
    """
    familiar = record.familiar
    coverage = len(familiar.correct) / len(record.correct)  # the most that can be labelled
    shares, observed, _ = accuracy_by_share(familiar.top_probabilities, familiar.correct)
    levels = [
        {
            "accuracy": accuracy,
            "observed_share": rounded(coverage * shares[observed >= accuracy].max(initial=0)),
            **_guarantee(record, accuracy, test),
        }
        for accuracy in sorted({*accuracies})
    ]
    drawn = np.unique(np.ceil(shares * _CURVE_POINTS)[::-1], return_index=True)[1]
    curve = {"share": coverage * shares, "accuracy": observed}
    return {
        "rows": len(record.correct),
        "unfamiliar_share": rounded(1 - coverage),
        "levels": levels,
        # The last point in each step of the share.
        "curve": {key: values[::-1][drawn].round(4).tolist() for key, values in curve.items()},
    }


def _guarantee(record: TrackRecord, accuracy: float, test: TrackRecord | None) -> dict[str, Any]:
    try:
        found: dict[str, Any] = {"threshold": rounded(record.threshold(accuracy))}
    except InputError:
        return {"threshold": None}
    for name, rows in ("record", record), ("test", test):
        if rows is not None and rows.fields is not None:
            thresholds = record.thresholds(accuracy, rows.fields, rows.unfamiliar)
            right = rows.correct[rows.top_probabilities >= thresholds]
            found[name] = {
                "share": rounded(len(right) / len(rows.correct)),
                "accuracy": rounded(right.mean()) if len(right) else None,
            }
    return found
