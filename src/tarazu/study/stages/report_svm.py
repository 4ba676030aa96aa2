"""Write the svm study's metrics, plot data and figures."""

import sys
from typing import Any

import numpy as np

from tarazu import storage
from tarazu.errors import InputError
from tarazu.evaluation import curves
from tarazu.evaluation.metrics import BINARY_METRICS, rounded, summary
from tarazu.evaluation.predictions import Predictions
from tarazu.files import write_columns, write_json
from tarazu.report import svm_figures
from tarazu.report.drawing import draw_reliability, figures_in
from tarazu.study import paths
from tarazu.study.metrics import own_metrics
from tarazu.study.params import Params
from tarazu.study.predictions import load_predictions
from tarazu.svm.model import TableModel
from tarazu.svm.probabilities import pair_outcomes


def run(params: Params) -> None:
    model, margins = storage.load(paths.SVM_MODEL, TableModel), storage.load(paths.SVC_SCORES, dict)
    reference = storage.load(paths.SVC_REFERENCE, dict)
    predictions, folder = load_predictions(paths.SVM_PREDICTIONS), paths.SVM_REPORTS
    validation, test = predictions.on("validation"), predictions.on("test")
    platt, binary = model.coupling.platt, len(model.classes) == 2

    error = max(np.abs(margins[subset] - reference[subset]).max() for subset in reference)
    metrics: dict[str, Any] = {
        "support_vectors": sum(model.machine.vectors_per_class),
        **({"searched": model.searched} if model.searched else {}),
        "decision_max_abs_error": round(float(error), 10),
        "platt": {"w": rounded(platt.w), "b": rounded(platt.b)},
        "validation": _figures(validation, params),
        "test": _figures(test, params),
    }
    write_json(paths.SVM_METRICS, metrics)

    reliability = curves.reliability(test.y, test.probabilities)
    roc = (curves.roc if binary else svm_figures.macro_roc)(test.y, test.probabilities)
    steps = np.arange(1, len(platt.losses) + 1)
    write_columns(folder / "loss.csv", {"step": steps, "loss": np.array(platt.losses)})
    write_columns(folder / "reliability.csv", reliability._asdict())
    write_columns(folder / "roc.csv", roc._asdict())

    figure = figures_in(folder, paths.FOR_PRINT / "svm", params["report"]["print"])
    with figure("loss") as axes:
        svm_figures.draw_loss(axes, platt.losses, params["platt"]["solver"])
    with figure("sigmoid") as axes:
        outcomes = pair_outcomes(margins["validation"], validation.y)
        svm_figures.draw_sigmoid(axes, platt, *outcomes, model.classes)
    with figure("reliability") as axes:
        draw_reliability(axes, reliability, "test", binary)
    with figure("roc") as axes:
        svm_figures.draw_roc(axes, roc, metrics["test"]["auc"], binary)


def _figures(run: Predictions, params: Params) -> dict[str, float | None]:
    """Our metrics, then the user's. One of those may suit only the news study's classes."""
    figures = summary(run.y, run.probabilities, BINARY_METRICS)
    for name, metric in own_metrics(params).items():
        try:
            figures[name] = rounded(metric(run.y, run.probabilities))
        except InputError as error:
            figures[name] = None
            print(f"The svm study has no {name}: {error}", file=sys.stderr)
    return figures
