"""The news study's figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tarazu.arrays import Ints
from tarazu.evaluation.curves import accuracy_by_share
from tarazu.evaluation.predictions import Predictions
from tarazu.report.drawing import BLUE, GREY, ORANGE

MAX_CLASSES_DRAWN = 30
MAX_LABEL_LENGTH = 26


def draw_sweep(axes: Axes, classifiers: dict[str, Any], best: str, metric: str) -> None:
    """Each classifier's validation `metric` with its interval, and its accuracy."""
    labels, title = [], metric.replace("_", " ")
    for place, (name, figures) in enumerate(classifiers.items()):
        colour, validation = BLUE if name == best else GREY, figures["validation"]
        if interval := figures["validation_intervals"][metric]:
            axes.plot(interval, [place, place], color=colour)
            axes.plot(validation[metric], place, "o", color=colour)
        note = "" if figures["converged"] else " (not converged)"
        labels.append(f"{name}{note}   {validation['accuracy']:.0%}")
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", alpha=0.3)
    axes.set(
        title=f"Accuracy and {title}, validation",
        xlabel=f"{title.capitalize()} and its 95% interval",
        ylim=(len(labels) - 0.5, -0.5),
    )


def confusion_size(classes: Sequence[str]) -> tuple[float, float]:
    """The width and height, in inches, that `draw_confusion` needs."""
    side = max(3.2 + 0.3 * min(len(classes), MAX_CLASSES_DRAWN), 5.2)
    return side, side


def draw_confusion(axes: Axes, counts: Ints, classes: Sequence[str], name: str) -> None:
    """The largest classes of `counts` (K, K), shaded by their share of each label's rows."""
    shown = np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_CLASSES_DRAWN]
    cells, labels = counts[np.ix_(shown, shown)], [_both_ends(classes[code]) for code in shown]
    totals, guesses = counts[shown].sum(axis=1, keepdims=True), labels
    if len(shown) < len(classes):
        cells = np.hstack([cells, totals - cells.sum(axis=1, keepdims=True)])
        guesses = [*labels, "(any other)"]
    shares = cells / np.maximum(totals, 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(cells).tolist():
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, cells[row, column], color=colour, ha="center", va="center", size=8)
    axes.set_xticks(range(len(guesses)), guesses, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(shown)), labels)
    cut = f", {len(shown)} largest classes" if len(shown) < len(classes) else ""
    axes.set(title=f"{name} on test rows{cut}", xlabel="Predicted", ylabel="Label")


def draw_labelling(axes: Axes, run: Predictions, labelling: dict[str, Any]) -> None:
    """Accuracy against the share of rows labelled, with the threshold of `labelling`."""
    for side, colour in (("validation", GREY), ("test", BLUE)):
        rows = run.on(side)
        curve = accuracy_by_share(rows.y, rows.probabilities)
        axes.plot(curve.share, curve.accuracy, color=colour, label=f"{side} rows")
    wanted = labelling["accuracy"]
    axes.axhline(wanted, color=ORANGE, linestyle=":", linewidth=1, label=f"{wanted:g} asked for")
    if labelling.get("test_accuracy") is not None:
        point = labelling["test_share"], labelling["test_accuracy"]
        axes.plot(*point, "o", color=ORANGE, label="its threshold, on test rows", clip_on=False)
    axes.set(
        title="Labelling only the surest articles",
        xlabel="Share of articles labelled",
        ylabel="Accuracy on those",
        xlim=(0, 1),
    )
    axes.legend()


def _both_ends(label: str) -> str:
    """Cut from the middle, since long labels tend to share their start or their end."""
    half = MAX_LABEL_LENGTH // 2
    return label if len(label) <= MAX_LABEL_LENGTH else f"{label[:half]}…{label[-half:]}"
