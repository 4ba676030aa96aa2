"""The svm study's figures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from tarazu.arrays import Floats, Ints
from tarazu.calibration.platt import Platt
from tarazu.errors import shortened
from tarazu.evaluation.curves import Roc, roc
from tarazu.report.drawing import BLUE, GREY, ORANGE


def draw_loss(axes: Axes, losses: Sequence[float], solver: str) -> None:
    """The sigmoid's loss after each epoch or iteration."""
    axes.plot(range(1, len(losses) + 1), losses, color=BLUE, marker="o", markersize=3)
    axes.locator_params(axis="x", integer=True)
    axes.set(
        title=f"Platt scaling by {solver}",
        xlabel="Epoch" if solver == "sgd" else "Iteration",
        ylabel="Log loss against soft targets",
    )


def draw_sigmoid(axes: Axes, platt: Platt, scores: Floats, y: Ints, classes: Sequence[str]) -> None:
    """The sigmoid over the `scores` (m,) that it was fitted to, and their outcomes `y` (m,)."""
    positive = f"class {shortened(classes[1], 20)}" if len(classes) == 2 else "a pair's first class"
    for code, colour in enumerate((ORANGE, BLUE)):
        own = scores[y == code]
        axes.plot(own, [code] * len(own), "|", color=colour, alpha=0.35, markersize=10)
    grid = np.linspace(scores.min(), scores.max(), 200)
    axes.plot(grid, platt.predict_proba(grid), color="black", linewidth=1.5)
    axes.set(
        title=f"σ({platt.w:.3g} f {platt.b:+.3g}) over the validation scores",
        xlabel="Decision function f",
        ylabel=f"Probability of {positive}",
    )


def macro_roc(y: Ints, probabilities: Floats) -> Roc:
    """The mean of each class's curve against the rest, from codes (n,) and probabilities (n, K)."""
    grid = np.linspace(0, 1, 201)
    curves = (roc(1 * (y == code), probabilities[:, [code, code]]) for code in np.unique(y))
    rates = np.mean([np.interp(grid, *curve) for curve in curves], axis=0)
    return Roc(np.append(0, grid), np.append(0, rates))


def draw_roc(axes: Axes, curve: Roc, auc: float | None, binary: bool) -> None:
    """The test rows' ROC curve, which is `macro_roc`'s unless there are two classes."""
    name = "ROC" if binary else "Mean one-vs-rest ROC"
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    axes.plot(*curve, color=BLUE)
    axes.set(
        title=f"{name} on test rows" + ("" if auc is None else f", AUC {auc:.3f}"),
        xlabel="False positive rate",
        ylabel="True positive rate",
    )
