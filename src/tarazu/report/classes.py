"""Which classes a classifier is good at, and which it confuses."""

from typing import Literal, NamedTuple

import numpy as np

from tarazu.arrays import Ints
from tarazu.evaluation.metrics import confusion, per_class
from tarazu.evaluation.paired import wilson
from tarazu.evaluation.predictions import Predictions

STRONG, WEAK = 0.7, 0.6  # what the intervals of recall and precision must lie above, or below
FEWEST_TO_GRADE = 10  # rows that are not duplicates of each other
ENOUGH_TO_CALL_FAIR = 30
MOST_IN_MATRIX = 30  # a matrix over more classes cannot be read

type Grade = Literal["strong", "fair", "weak", "unproven"]


class Share(NamedTuple):
    """A share of `rows`, with its 95% interval. It is None where there are no rows."""

    value: float | None
    interval: tuple[float, float]
    rows: int


class ClassReport(NamedTuple):
    """How one class fares."""

    name: str
    recall: Share
    precision: Share
    f1: float
    grade: Grade


class Confusion(NamedTuple):
    """The `rows` of class `label` that were `predicted` as another, out of its `support`."""

    label: str
    predicted: str
    rows: int
    support: int


class Matrix(NamedTuple):
    """A confusion matrix of the largest classes, the largest first.

    Attributes:
        counts: (k, k), label by prediction. Where classes are left out, a last column adds them up.
        shades: The same shape: each count of mistakes over the largest, and 0 on the diagonal.
    """

    classes: list[str]
    counts: Ints
    shades: np.ndarray
    left_out: int


def class_reports(run: Predictions) -> list[ClassReport]:
    """Every class's recall, precision and grade on `run`'s rows, the largest class first."""
    scores, predicted = per_class(run.y, run.probabilities), run.probabilities.argmax(axis=1)
    recalls, distinct = _shares(scores.recall, run.y, run.groups)
    precisions, _ = _shares(scores.precision, predicted, run.groups)
    return [
        ClassReport(
            run.classes[code],
            recalls[code],
            precisions[code],
            float(scores.f1[code]),
            _grade(recalls[code], precisions[code], distinct[code]),
        )
        for code in np.argsort(-scores.support, kind="stable")
    ]


def confusions(run: Predictions) -> list[Confusion]:
    """Every kind of mistake in `run`, the one with most rows first."""
    counts = confusion(run.y, run.probabilities)
    support = counts.sum(axis=1).tolist()
    np.fill_diagonal(counts, 0)
    found = (
        Confusion(run.classes[label], run.classes[other], int(counts[label, other]), support[label])
        for label, other in np.argwhere(counts).tolist()
    )
    return sorted(found, key=lambda kind: (-kind.rows, kind.support))


def confusion_matrix(run: Predictions) -> Matrix:
    """`run`'s confusion matrix, cut to its MOST_IN_MATRIX largest classes."""
    everything = confusion(run.y, run.probabilities)
    shown = np.argsort(-everything.sum(axis=1), kind="stable")[:MOST_IN_MATRIX]
    counts, left_out = everything[np.ix_(shown, shown)], len(everything) - len(shown)
    if left_out:
        counts = np.column_stack([counts, everything[shown].sum(axis=1) - counts.sum(axis=1)])
    mistakes = counts * (1 - np.eye(*counts.shape))
    # The last column is a sum of many kinds of mistake, and would wash the others out.
    shades = np.minimum(mistakes / max(mistakes[:, : len(shown)].max(), 1), 1)
    return Matrix([run.classes[code] for code in shown], counts, shades, left_out)


def _shares(values: np.ndarray, codes: Ints, groups: Ints) -> tuple[list[Share], list[int]]:
    """Each class's `Share` of the rows with its code, and how many groups those rows make."""
    size = len(values)
    rows = np.bincount(codes, minlength=size).tolist()
    distinct = np.bincount(np.unique(groups * size + codes) % size, minlength=size).tolist()
    return [
        Share(value if count else None, wilson(value, trials), count)
        for value, count, trials in zip(values.tolist(), rows, distinct, strict=True)
    ], distinct


def _grade(recall: Share, precision: Share, distinct: int) -> Grade:
    lows, highs = zip(recall.interval, precision.interval, strict=True)
    if distinct < FEWEST_TO_GRADE:
        return "unproven"
    if min(lows) >= STRONG:
        return "strong"
    if min(highs) < WEAK:
        return "weak"
    return "fair" if distinct >= ENOUGH_TO_CALL_FAIR else "unproven"
