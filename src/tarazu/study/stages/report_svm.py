"""Write the svm study's metrics, plot data and figures."""

import numpy as np

from tarazu import storage
from tarazu.calibration.platt import Platt
from tarazu.corpus.split import VALIDATION, Split
from tarazu.evaluation import curves
from tarazu.evaluation.metrics import BINARY_METRICS, rounded, summary
from tarazu.evaluation.predictions import Predictions
from tarazu.files import write_columns, write_json
from tarazu.report import svm_figures
from tarazu.report.drawing import draw_reliability, drawing
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    split, platt = storage.load(paths.TABLE_SPLIT, Split), storage.load(paths.PLATT, Platt)
    scores = storage.load(paths.SVC_SCORES, np.ndarray)
    reference = storage.load(paths.SVC_REFERENCE, dict)
    predictions, folder = Predictions.read(paths.SVM_PREDICTIONS), paths.SVM_REPORTS
    validation, test = predictions.on("validation"), predictions.on("test")

    metrics = {
        "support_vectors": reference["vectors"],
        "decision_max_abs_error": round(float(np.abs(scores - reference["scores"]).max()), 10),
        "platt": {"w": rounded(platt.w), "b": rounded(platt.b)},
        "validation": summary(validation.y, validation.probabilities, BINARY_METRICS),
        "test": summary(test.y, test.probabilities, BINARY_METRICS),
    }
    write_json(paths.SVM_METRICS, metrics)

    reliability = curves.reliability(test.y, test.probabilities)
    roc = curves.roc(test.y, test.probabilities)
    steps = np.arange(1, len(platt.losses) + 1)
    write_columns(folder / "loss.csv", {"step": steps, "loss": np.array(platt.losses)})
    write_columns(folder / "reliability.csv", reliability._asdict())
    write_columns(folder / "roc.csv", roc._asdict())

    validates = split.sides[split.rows("validation", "test")] == VALIDATION
    with drawing(folder / "loss.png") as axes:
        svm_figures.draw_loss(axes, platt.losses, params["platt"]["solver"])
    with drawing(folder / "sigmoid.png") as axes:
        svm_figures.draw_sigmoid(axes, platt, scores[validates], validation.y, split.classes)
    with drawing(folder / "reliability.png") as axes:
        draw_reliability(axes, reliability, binary=True)
    with drawing(folder / "roc.png") as axes:
        svm_figures.draw_roc(axes, roc, metrics["test"]["auc"])
