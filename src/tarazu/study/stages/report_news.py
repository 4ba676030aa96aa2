"""Write every classifier's figures, and draw the sweep and its winner."""

from typing import Any

import numpy as np

from tarazu import storage
from tarazu.calibration.assurance import TrackRecord
from tarazu.evaluation.curves import Reliability, reliability
from tarazu.evaluation.metrics import Metric, Metrics, ece, majority_baseline, per_class
from tarazu.evaluation.paired import Verdict, intervals, ties_with_best
from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_csv, write_json
from tarazu.model.model import Model
from tarazu.report import news_figures
from tarazu.report.automation import USUAL_ACCURACIES, automation
from tarazu.report.classes import confusion_matrix
from tarazu.report.drawing import draw_reliability, figures_in
from tarazu.study import paths
from tarazu.study.metrics import metrics_of, reported_metrics
from tarazu.study.params import Params
from tarazu.study.predictions import load_predictions

HELD_OUT = ("validation", "test")


def run(params: Params) -> None:
    choice, model = read_json(paths.CHOICE), storage.load(paths.WINNER, Model)
    names, best = choice["ranked"], choice["winner"]
    runs = {name: load_predictions(paths.predictions(name)) for name in names}
    records = {name: read_json(paths.fit_record(name)) for name in names}
    test, metrics, shown = runs[best].on("test"), metrics_of(params), reported_metrics(params)

    forward = read_json(paths.FORWARD)
    rests_on = "forward" if forward and forward["worse_than"] else "validation"
    labelling = automation(
        model.track_record,
        [*USUAL_ACCURACIES, params["report"]["accuracy"]],
        # They would flatter a rule that rests on later rows, and some of them have set it.
        _test_record(test, records[best]) if rests_on == "validation" else None,
    )
    details = {
        "calibration": params["calibration"]["method"],
        "selection": _selection(choice, runs, shown[choice["metric"]]),
        "own_cleaning": [step.name for step in model.own_steps],
        "best_test_intervals": intervals(test, shown),
        "baseline": majority_baseline(test.y, test.classes),
        "forward": forward,
        "labelling": {"rests_on": rests_on} | labelling,
        "reliability": _reliability(runs[best].on("validation"), records[best]),
        "classifiers": {n: _figures(runs[n], records[n], metrics, shown) for n in names},
    }
    write_json(paths.DETAILS, details)
    _write_per_class(runs)
    _write_loss_curves(records)
    _draw(details, best, runs[best], params["report"]["print"])


def _test_record(test: Predictions, record: dict[str, Any]) -> TrackRecord:
    unfamiliar = np.isin(np.arange(len(test)), record["test_unfamiliar"])
    fields = np.array(record["test_fields"])
    return TrackRecord.from_held_out(test.probabilities, test.y, None, fields, unfamiliar)


def _selection(
    choice: dict[str, Any], runs: dict[str, Predictions], metric: Metric
) -> dict[str, Any]:
    """The `choice`, whose ties are with the first in rank, and the ties with its winner."""
    best, ties = choice["winner"], choice["tied"]
    if best != choice["ranked"][0]:
        ties = ties_with_best(
            {name: run.on("validation") for name, run in runs.items()}, metric, best
        )
    return {key: choice[key] for key in ("metric", "tied", "unsaveable")} | {
        "higher_is_better": metric.higher_is_better,
        "tied_with_winner": [name for name in choice["ranked"] if name in ties and name != best],
    }


def _reliability(validation: Predictions, record: dict[str, Any]) -> dict[str, Any]:
    """The winner's reliability curve, and the one before calibration if that changed anything."""
    curves = {"after": np.round(reliability(validation.y, validation.probabilities), 4).tolist()}
    if record["calibration_verdict"] != Verdict.SAME:
        curves["before"] = record["uncalibrated_reliability"]
    named = {
        key: dict(zip(Reliability._fields, curve, strict=True)) for key, curve in curves.items()
    }
    return named | {"ece_interval": intervals(validation, [ece])["ece"]}


def _figures(
    run: Predictions, record: dict[str, Any], metrics: Metrics, shown: Metrics
) -> dict[str, Any]:
    return {
        **{key: record[key] for key in ("saveable", "converged", "train")},
        **run.summary_by_split(metrics),
        "validation_intervals": intervals(run.on("validation"), shown),
        **{key: record[key] for key in ("uncalibrated", "calibration_verdict")},
        **({"weights": record["weights"]} if "weights" in record else {}),  # an ensemble's
    }


def _draw(details: dict[str, Any], best: str, run: Predictions, formats: list[str]) -> None:
    figure = figures_in(paths.NEWS_REPORTS, paths.FOR_PRINT / "news", formats)
    with figure("sweep", 5.2, 1.5 + 0.3 * len(details["classifiers"])) as axes:
        news_figures.draw_sweep(axes, details, best)
    matrix = confusion_matrix(run)
    with figure("confusion", *news_figures.confusion_size(matrix)) as axes:
        news_figures.draw_confusion(axes, matrix, best)
    with figure("reliability") as axes:
        curves = {
            key: Reliability(*map(np.array, details["reliability"][key].values()))
            for key in details["reliability"].keys() & {"after", "before"}
        }
        binary = len(run.classes) == 2
        draw_reliability(axes, curves["after"], "validation", binary, curves.get("before"))
    with figure("labelling") as axes:
        news_figures.draw_labelling(axes, details["labelling"])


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
        if f"{rows}_loss" in point
    ]
    write_csv(paths.LOSS_CURVES, [("classifier", "epoch", "rows", "loss"), *rows])
