"""Write every classifier's figures, and draw the sweep and its winner."""

from typing import Any

import numpy as np

from tarazu.calibration.assurance import TrackRecord
from tarazu.errors import InputError
from tarazu.evaluation import curves
from tarazu.evaluation.metrics import (
    HEADLINE_METRICS,
    confusion,
    is_right,
    per_class,
    rounded,
    summary,
)
from tarazu.evaluation.paired import intervals
from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_csv, write_json
from tarazu.report import news_figures
from tarazu.report.drawing import draw_reliability, drawing
from tarazu.study import paths
from tarazu.study.params import Params

HELD_OUT = ("validation", "test")


def run(params: Params) -> None:
    names, best = list(read_json(paths.LEADERBOARD)), read_json(paths.NEWS_METRICS)["best"]["name"]
    runs = {name: Predictions.read(paths.predictions(name)) for name in names}
    records = {name: read_json(paths.fit_record(name)) for name in names}
    test, folder = runs[best].on("test"), paths.NEWS_REPORTS

    details = {
        "calibration": params["calibration"]["method"],
        "best_test_intervals": intervals(test, HEADLINE_METRICS),
        "labelling": _labelling(runs[best], params["report"]["accuracy"]),
        "classifiers": {name: _figures(runs[name], records[name]) for name in names},
    }
    write_json(paths.DETAILS, details)
    _write_per_class(runs)
    _write_loss_curves(records)

    with drawing(folder / "sweep.png", height=1.3 + 0.3 * len(names)) as axes:
        news_figures.draw_sweep(axes, details["classifiers"], best)
    with drawing(folder / "confusion.png", *news_figures.confusion_size(test.classes)) as axes:
        news_figures.draw_confusion(axes, confusion(test.y, test.probabilities), test.classes, best)
    with drawing(folder / "reliability.png") as axes:
        before = curves.Reliability(*np.array(records[best]["uncalibrated_reliability"]))
        after = curves.reliability(test.y, test.probabilities)
        draw_reliability(axes, after, binary=len(test.classes) == 2, before=before)
    with drawing(folder / "labelling.png") as axes:
        news_figures.draw_labelling(axes, runs[best], details["labelling"])


def _figures(run: Predictions, record: dict[str, Any]) -> dict[str, Any]:
    sides = {side: run.on(side) for side in HELD_OUT}
    return {
        **{key: record[key] for key in ("saveable", "converged", "train")},
        **{side: summary(r.y, r.probabilities, [*record["train"]]) for side, r in sides.items()},
        "validation_intervals": intervals(sides["validation"], HEADLINE_METRICS),
        "uncalibrated": record["uncalibrated"],
    }


def _labelling(run: Predictions, accuracy: float) -> dict[str, Any]:
    """What `tarazu predict --accuracy` would do: set on validation rows, checked on test rows."""
    validation, test = run.on("validation"), run.on("test")
    record = TrackRecord.from_held_out(validation.probabilities, validation.y, validation.groups)
    try:
        threshold = record.threshold(accuracy)
    except InputError as error:
        return {"accuracy": accuracy, "unsupported": str(error)}
    right = is_right(test.y, test.probabilities)[test.probabilities.max(axis=1) >= threshold]
    return {
        "accuracy": accuracy,
        "threshold": rounded(threshold),
        "test_share": rounded(len(right) / len(test)),
        "test_accuracy": rounded(right.mean()) if len(right) else None,
    }


def _write_per_class(runs: dict[str, Predictions]) -> None:
    rows: list[Any] = [("classifier", "split", "class", "precision", "recall", "f1", "support")]
    for name in sorted(runs):
        for side in HELD_OUT:
            run = runs[name].on(side)
            columns = (column.round(4).tolist() for column in per_class(run.y, run.probabilities))
            rows += [(name, side, *row) for row in zip(run.classes, *columns, strict=True)]
    write_csv(paths.PER_CLASS, rows)


def _write_loss_curves(records: dict[str, Any]) -> None:
    rows = [
        (name, point["epoch"], rows, round(point[f"{rows}_loss"], 4))
        for name in sorted(records)
        for point in records[name]["loss_curve"]
        for rows in ("training", "held_out")
    ]
    write_csv(paths.LOSS_CURVES, [("classifier", "epoch", "rows", "loss"), *rows])
