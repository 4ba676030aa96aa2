"""The news study's figures. Each draws the same numbers as its chart on the page."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tarazu.report.classes import Matrix
from tarazu.report.drawing import BLUE, GREY, ORANGE

MAX_LABEL_LENGTH = 26


def draw_sweep(axes: Axes, details: dict[str, Any], best: str) -> None:
    """Each classifier's validation figure and accuracy in `details`, and who ties with `best`."""
    metric, tied = (details["selection"][key] for key in ("metric", "tied_with_winner"))
    labels, title = [], metric.replace("_", " ")
    for place, (name, figures) in enumerate(details["classifiers"].items()):
        colour, validation = BLUE if name in (best, *tied) else GREY, figures["validation"]
        if validation[metric] is not None:
            fill = "white" if name in tied else colour
            axes.plot(validation[metric], place, "o", color=colour, markerfacecolor=fill)
        note = "" if figures["converged"] else " (not converged)"
        labels.append(f"{name}{note}   {validation['accuracy']:.1%}")
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.grid(alpha=0.3)
    axes.set(
        title="Validation rows, with accuracy",
        xlabel=f"{title.capitalize()}\nBlue: the winner. Hollow: tied with it",
        ylim=(len(labels) - 0.5, -0.5),
    )


def confusion_size(matrix: Matrix) -> tuple[float, float]:
    """The width and height, in inches, that `draw_confusion` needs."""
    side = max(3.2 + 0.3 * len(matrix.classes), 5.2)
    return side, side


def draw_confusion(axes: Axes, matrix: Matrix, name: str) -> None:
    """The `matrix` of classifier `name`, darker where more rows were mistaken."""
    labels = list(map(_both_ends, matrix.classes))
    guesses = labels + ["(any other)"] * bool(matrix.left_out)
    axes.imshow(matrix.shades, cmap="Oranges", vmin=0, vmax=1.6, aspect="auto")
    for row, column in np.argwhere(matrix.counts).tolist():
        style: Any = {"color": BLUE, "weight": "bold"} if row == column else {}
        axes.text(
            column, row, matrix.counts[row, column], ha="center", va="center", size=8, **style
        )
    axes.set_xticks(range(len(guesses)), guesses, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    cut = f", {len(labels)} largest classes" if matrix.left_out else ""
    axes.set(title=f"{name} on held-out rows{cut}", xlabel="Predicted", ylabel="Label")


def draw_labelling(axes: Axes, labelling: dict[str, Any]) -> None:
    """Accuracy against the share of rows labelled, with each share that is guaranteed."""
    curve, levels = labelling["curve"], labelling["levels"]
    axes.plot(curve["share"], curve["accuracy"], color=BLUE, marker=".", label="observed")
    for level in levels:
        axes.axhline(level["accuracy"], color=GREY, linestyle=":", linewidth=1)
    if points := [
        (each["record"]["share"], each["accuracy"]) for each in levels if "record" in each
    ]:
        axes.plot(*zip(*points, strict=True), "D", color=ORANGE, label="guaranteed", clip_on=False)
    axes.set(
        title=f"Labelling only the surest, on {labelling['rests_on']} rows",
        xlabel="Share of articles labelled",
        ylabel="Accuracy on those",
        xlim=(0, 1),
    )
    axes.legend()


def _both_ends(label: str) -> str:
    """Cut from the middle, since long labels tend to share their start or their end."""
    half = MAX_LABEL_LENGTH // 2
    return label if len(label) <= MAX_LABEL_LENGTH else f"{label[:half]}…{label[-half:]}"
