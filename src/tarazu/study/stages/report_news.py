"""Write every classifier's figures, and draw the sweep and its winner."""

from typing import Any

import numpy as np

from tarazu import storage
from tarazu.arrays import Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.errors import InputError
from tarazu.evaluation import curves
from tarazu.evaluation.metrics import (
    Metrics,
    confusion,
    is_right,
    per_class,
    rounded,
    summary,
)
from tarazu.evaluation.paired import intervals
from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_csv, write_json
from tarazu.model.model import Model
from tarazu.report import news_figures
from tarazu.report.drawing import draw_reliability, figures_in
from tarazu.study import paths
from tarazu.study.metrics import metrics_of, reported_metrics
from tarazu.study.params import Params

HELD_OUT = ("validation", "test")


def run(params: Params) -> None:
    choice, model = read_json(paths.CHOICE), storage.load(paths.WINNER, Model)
    names, best = choice["ranked"], choice["winner"]
    runs = {name: Predictions.read(paths.predictions(name)) for name in names}
    records = {name: read_json(paths.fit_record(name)) for name in names}
    test, folder, metrics = runs[best].on("test"), paths.NEWS_REPORTS, metrics_of(params)
    shown = reported_metrics(params)

    fields, accuracy = np.array(records[best]["test_fields"]), params["report"]["accuracy"]
    forward = read_json(paths.FORWARD)
    rests_on_forward = bool(forward and forward["worse_than"])
    details = {
        "calibration": params["calibration"]["method"],
        "selection": {key: choice[key] for key in ("metric", "tied", "unsaveable")},
        "own_cleaning": [step.name for step in model.own_steps],
        "best_test_intervals": intervals(test, shown),
        "forward": forward,
        "labelling": _labelling(model.track_record, test, fields, accuracy, rests_on_forward),
        "classifiers": {n: _figures(runs[n], records[n], metrics, shown) for n in names},
    }
    write_json(paths.DETAILS, details)
    _write_per_class(runs)
    _write_loss_curves(records)

    figure = figures_in(folder, paths.FOR_PRINT / "news", params["report"]["print"])
    with figure("sweep", 5.2, 1.3 + 0.3 * len(names)) as axes:
        news_figures.draw_sweep(axes, details["classifiers"], best, choice["metric"])
    with figure("confusion", *news_figures.confusion_size(test.classes)) as axes:
        news_figures.draw_confusion(axes, confusion(test.y, test.probabilities), test.classes, best)
    with figure("reliability") as axes:
        before = curves.Reliability(*np.array(records[best]["uncalibrated_reliability"]))
        after = curves.reliability(test.y, test.probabilities)
        draw_reliability(axes, after, binary=len(test.classes) == 2, before=before)
    with figure("labelling") as axes:
        news_figures.draw_labelling(axes, runs[best], details["labelling"])


def _figures(
    run: Predictions, record: dict[str, Any], metrics: Metrics, shown: Metrics
) -> dict[str, Any]:
    sides = {side: run.on(side) for side in HELD_OUT}
    return {
        **{key: record[key] for key in ("saveable", "converged", "train")},
        **{side: summary(r.y, r.probabilities, metrics) for side, r in sides.items()},
        "validation_intervals": intervals(sides["validation"], shown),
        "uncalibrated": record["uncalibrated"],
    }


def _labelling(
    record: TrackRecord, test: Predictions, fields: Ints, accuracy: float, rests_on_forward: bool
) -> dict[str, Any]:
    """The saved model's rule for `tarazu predict --accuracy`, checked on the test rows."""
    try:
        threshold = record.threshold(accuracy)
    except InputError as error:
        return {"accuracy": accuracy, "unsupported": str(error)}
    if rests_on_forward:  # the test rows would flatter it, and some of them have set it
        share = rounded(np.mean(record.top_probabilities >= threshold))
        return {"accuracy": accuracy, "threshold": rounded(threshold), "forward_share": share}
    labelled = test.probabilities.max(axis=1) >= record.thresholds(accuracy, fields)
    right = is_right(test.y, test.probabilities)[labelled]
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
