"""Metrics of class probabilities. Each takes class codes `y` (n,) and `probabilities` (n, K)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints, Mask

DECIMALS = 4
SMALLEST_PROBABILITY = 1e-15
CALIBRATION_BINS = 10


class ClassScores(NamedTuple):
    """One value per class. A ratio with nothing to divide by is 0."""

    precision: Floats
    recall: Floats
    f1: Floats
    support: Ints


def accuracy(y: Ints, probabilities: Floats) -> float:
    return float(is_right(y, probabilities).mean())


def macro_f1(y: Ints, probabilities: Floats) -> float:
    """The mean F1 of the classes that occur in `y`."""
    scores = per_class(y, probabilities)
    return float(scores.f1[scores.support > 0].mean())


def log_loss(y: Ints, probabilities: Floats) -> float:
    return float(row_log_loss(y, probabilities).mean())


def brier(y: Ints, probabilities: Floats) -> float:
    """Squared error: of the positive class's probability for two classes, else summed over all."""
    return float(row_brier(y, probabilities).mean())


def ece(y: Ints, probabilities: Floats) -> float:
    """Expected calibration error of `claims`, over bins of equal width."""
    claimed, happened = claims(y, probabilities)
    gaps = np.bincount(bin_of(claimed), happened - claimed)
    return float(np.abs(gaps).sum() / len(y))


def auc(y: Ints, probabilities: Floats) -> float:
    """Area under the ROC curve; NaN when `y` holds one class.

    With more than two classes it is the mean over those in `y`, each against the rest.
    """
    present = np.unique(y)
    if len(present) < 2:
        return float("nan")
    codes = [1] if probabilities.shape[1] == 2 else present
    return float(np.mean([placements(y == k, probabilities[:, k])[y == k].mean() for k in codes]))


METRICS: dict[str, Callable[[Ints, Floats], float]] = {
    metric.__name__: metric for metric in (accuracy, macro_f1, auc, log_loss, brier, ece)
}
BINARY_METRICS = ("accuracy", "auc", "log_loss", "brier", "ece")
MULTICLASS_METRICS = ("accuracy", "macro_f1", "log_loss", "brier", "ece")
HEADLINE_METRICS = MULTICLASS_METRICS[:3]
HIGHER_IS_BETTER = frozenset({"accuracy", "macro_f1", "auc"})


def summary(y: Ints, probabilities: Floats, names: Iterable[str]) -> dict[str, float | None]:
    """The named metrics, rounded so that they hold on another CPU."""
    return {name: rounded(METRICS[name](y, probabilities)) for name in names}


def rounded(value: float) -> float | None:
    """`value` as reports show it: None where it is undefined, and never -0.0."""
    return None if np.isnan(value) else round(float(value), DECIMALS) + 0.0


def confusion(y: Ints, probabilities: Floats) -> Ints:
    """Counts (K, K), with a row for each true class and a column for each predicted one."""
    size = probabilities.shape[1]
    cells = y.astype(np.int64) * size + probabilities.argmax(axis=1)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def per_class(y: Ints, probabilities: Floats) -> ClassScores:
    counts = confusion(y, probabilities)
    hits, support, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return ClassScores(
        precision=hits / np.maximum(predicted, 1),
        recall=hits / np.maximum(support, 1),
        f1=2 * hits / np.maximum(support + predicted, 1),
        support=support,
    )


def is_right(y: Ints, probabilities: Floats) -> Mask:
    return probabilities.argmax(axis=1) == y


def row_log_loss(y: Ints, probabilities: Floats) -> Floats:
    of_truth = probabilities[np.arange(len(y)), y].astype(np.float64)
    return -np.log(np.maximum(of_truth, SMALLEST_PROBABILITY))


def row_brier(y: Ints, probabilities: Floats) -> Floats:
    errors = probabilities.astype(np.float64)
    errors[np.arange(len(y)), y] -= 1
    return errors[:, 1] ** 2 if errors.shape[1] == 2 else (errors**2).sum(axis=1)


def claims(y: Ints, probabilities: Floats) -> tuple[Floats, Mask]:
    """The probability that each row claims for an event, and whether the event happened.

    For two classes the event is the positive class. For more, it is that the label is right.
    """
    if probabilities.shape[1] == 2:
        return probabilities[:, 1], y == 1
    return probabilities.max(axis=1), is_right(y, probabilities)


def bin_of(claimed: Floats, bins: int = CALIBRATION_BINS) -> Ints:
    """Each probability's bin. A bin holds its upper edge, as in scikit-learn."""
    return np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], claimed)


def placements(positive: Mask, scores: Floats) -> Floats:
    """For each row, the share of the other class that it is ordered rightly against.

    Ties count half. The mean over either class is the AUC (DeLong et al., 1988).
    """

    def share_below(others: Floats, own: Floats) -> Floats:
        others = np.sort(others)
        below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        return below / (2 * len(others))

    shares = np.empty(len(scores))
    shares[positive] = share_below(scores[~positive], scores[positive])
    shares[~positive] = 1 - share_below(scores[positive], scores[~positive])
    return shares
