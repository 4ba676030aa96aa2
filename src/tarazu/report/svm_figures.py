"""The svm study's figures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from tarazu.arrays import Floats, Ints
from tarazu.calibration.platt import Platt
from tarazu.errors import shortened
from tarazu.evaluation.curves import Roc
from tarazu.report.drawing import BLUE, GREY, ORANGE


def draw_loss(axes: Axes, losses: Sequence[float], solver: str) -> None:
    axes.plot(range(1, len(losses) + 1), losses, color=BLUE, marker="o", markersize=3)
    axes.locator_params(axis="x", integer=True)
    axes.set(
        title=f"Platt scaling by {solver}",
        xlabel="Epoch" if solver == "sgd" else "Iteration",
        ylabel="Log loss against soft targets",
    )


def draw_sigmoid(axes: Axes, platt: Platt, scores: Floats, y: Ints, classes: Sequence[str]) -> None:
    for code, colour in enumerate((ORANGE, BLUE)):
        own = scores[y == code]
        axes.plot(own, [code] * len(own), "|", color=colour, alpha=0.35, markersize=10)
    grid = np.linspace(scores.min(), scores.max(), 200)
    axes.plot(grid, platt.predict_proba(grid), color="black", linewidth=1.5)
    axes.set(
        title=f"σ({platt.w:.3g} f {platt.b:+.3g}) over the validation scores",
        xlabel="Decision function f",
        ylabel=f"Probability of class {shortened(classes[1], 20)}",
    )


def draw_roc(axes: Axes, roc: Roc, auc: float | None) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    axes.plot(*roc, color=BLUE)
    axes.set(
        title="ROC on test rows" + ("" if auc is None else f", AUC {auc:.3f}"),
        xlabel="False positive rate",
        ylabel="True positive rate",
    )
