"""Metrics of class probabilities. Each takes class codes `y` (n,) and `probabilities` (n, K).

Ours are written once, as sums over rows and a function of those sums, which gives both the figure
and its thousands of resamples. They equal scikit-learn's in the tests. Calling those instead
would add a second of imports to every report and review, and 8,000 calls to every verdict:
for macro-F1 on 20,000 rows, 43 s in place of 0.02 s.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError, shortened

DECIMALS = 4
SMALLEST_PROBABILITY = 1e-15
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Metric:
    """Any `function(y, probabilities) -> float`, with its name and its direction."""

    name: str
    function: Callable[..., Any]
    higher_is_better: bool

    def __call__(self, y: Ints, probabilities: Floats) -> float:
        """The value, or NaN where it is None or not finite. Any other fault is an InputError."""
        try:
            value = self.function(y.copy(), probabilities.copy())
        except Exception as error:
            raise InputError(
                f"metrics.{self.name} raised {type(error).__name__}: {error}. It was given y"
                f" {y.shape} and probabilities {probabilities.shape}. Where it does not apply, it"
                " should return None."
            ) from error
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, Real | None):
            shown = shortened(" ".join(repr(value).split()), 40)
            raise InputError(f"metrics.{self.name} returned {shown}. It should return one number.")
        return np.nan if value is None or not np.isfinite(float(value)) else float(value)


@dataclass(frozen=True)
class SumMetric(Metric):
    """A metric whose `function` takes totals over rows, (..., sums) -> (...).

    `sums(y, probabilities, blocks)` gives those totals for each block of rows, (blocks, sums).
    """

    sums: Callable[[Ints, Floats, Ints], Floats]

    def __call__(self, y: Ints, probabilities: Floats) -> float:
        if not len(y):
            return np.nan
        return float(self.function(self.sums(y, probabilities, np.zeros(len(y), int))[0]))


type Metrics = Mapping[str, Metric] | Iterable[Metric | str]


class ClassScores(NamedTuple):
    """One value per class. A ratio with nothing to divide by is 0."""

    precision: Floats
    recall: Floats
    f1: Floats
    support: Ints


def by_name(metrics: Metrics) -> dict[str, Metric]:
    """`metrics` as a dict. A string stands for our metric of that name."""
    listed = metrics.values() if isinstance(metrics, Mapping) else metrics
    found = (METRICS[metric] if isinstance(metric, str) else metric for metric in listed)
    return {metric.name: metric for metric in found}


def summary(y: Ints, probabilities: Floats, metrics: Metrics) -> dict[str, float | None]:
    """Each metric's value, rounded so that it holds on another CPU."""
    return {name: rounded(metric(y, probabilities)) for name, metric in by_name(metrics).items()}


def rounded(value: float | np.floating) -> float | None:
    """`value` as reports show it: None where it is undefined, and never -0.0."""
    return None if np.isnan(value) else round(float(value), DECIMALS) + 0.0


def majority_baseline(y: Ints, classes: Sequence[str]) -> dict[str, Any]:
    """The commonest `class` among the codes `y` (n,), and the `accuracy` of always guessing it."""
    counts = np.bincount(y)
    return {"class": classes[int(counts.argmax())], "accuracy": rounded(counts.max() / len(y))}


def confusion(y: Ints, probabilities: Floats) -> Ints:
    """Counts (K, K), with a row for each true class and a column for each predicted one."""
    size = probabilities.shape[1]
    cells = y.astype(np.int64) * size + probabilities.argmax(axis=1)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def per_class(y: Ints, probabilities: Floats) -> ClassScores:
    """Precision, recall, F1 and the number of rows, each (K,)."""
    counts = _class_counts(y, probabilities, np.zeros(len(y), int))[0].astype(np.int64)
    hits, support, predicted = np.split(counts, 3)
    return ClassScores(
        precision=hits / np.maximum(predicted, 1),
        recall=hits / np.maximum(support, 1),
        f1=_f1(hits, support, predicted),
        support=support,
    )


def is_right(y: Ints, probabilities: Floats) -> Mask:
    """Whether each row's most probable class is its label, (n,)."""
    return probabilities.argmax(axis=1) == y


def row_log_loss(y: Ints, probabilities: Floats) -> Floats:
    """Each row's negative log probability of its label, (n,)."""
    of_truth = probabilities[np.arange(len(y)), y].astype(np.float64)
    return -np.log(np.maximum(of_truth, SMALLEST_PROBABILITY))


def _row_brier(y: Ints, probabilities: Floats) -> Floats:
    """Squared error (n,): of the positive class for two classes, else summed over all."""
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


def _placements(positive: Mask, scores: Floats) -> Floats:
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


def _add(blocks: Ints, values: Any = None, column: Any = 0, of: int = 1) -> Floats:
    """`values` (by default, ones) added up by block and by column, (blocks, of)."""
    count = int(blocks.max(initial=0)) + 1
    return np.bincount(blocks * of + column, values, count * of).reshape(count, of) * 1.0


def mean_of(totals: Floats) -> Floats:
    """The mean (...) from totals (..., 2): a count of rows, then a sum over them."""
    return totals[..., 1] / totals[..., 0]


def _mean(name: str, of_rows: Callable[[Ints, Floats], Any], higher_is_better: bool) -> SumMetric:
    def sums(y: Ints, probabilities: Floats, blocks: Ints) -> Floats:
        return np.hstack([_add(blocks), _add(blocks, of_rows(y, probabilities))])

    return SumMetric(name, mean_of, higher_is_better, sums)


def _class_counts(y: Ints, probabilities: Floats, blocks: Ints) -> Floats:
    size, predicted = probabilities.shape[1], probabilities.argmax(axis=1)
    counted = (predicted == y, y), (None, y), (None, predicted)
    return np.hstack([_add(blocks, values, column, size) for values, column in counted])


def _f1(hits: np.ndarray, support: np.ndarray, predicted: np.ndarray) -> Floats:
    return 2 * hits / np.maximum(support + predicted, 1)


def _macro_f1(counts: Floats) -> Floats:
    """The mean F1 of the classes that occur among the labels."""
    hits, support, predicted = np.split(counts, 3, axis=-1)
    return _f1(hits, support, predicted).sum(axis=-1) / np.count_nonzero(support, axis=-1)


def _placement_sums(y: Ints, probabilities: Floats, blocks: Ints) -> Floats:
    """Five sums for each class in `y` against the rest, or for class 1 of two. See `_auc`."""
    present, sums = np.unique(y), []
    if len(present) < 2:
        return np.tile(_add(blocks), 5) * np.nan
    for code in present[1:] if probabilities.shape[1] == 2 else present:
        positive = y == code
        placements = _placements(positive, probabilities[:, code])
        area = placements[positive].mean() * _add(blocks)
        sums += [_add(blocks, None, positive, 2), _add(blocks, placements, positive, 2), area]
    return np.hstack(sums)


def _auc(totals: Floats) -> Floats:
    """The area under the ROC curve, as a mean over classes. It is NaN when `y` holds one class.

    Both sides' mean placements, less the area, equal the area and vary as it does (DeLong).
    """
    by_class = totals.reshape(*totals.shape[:-1], -1, 5)
    rows, placements, area = by_class[..., :2], by_class[..., 2:4], by_class[..., 4]
    areas = (placements / np.maximum(rows, 1)).sum(axis=-1) - area / rows.sum(axis=-1)
    drawn = rows[..., 1] > 0
    return (areas * drawn).sum(axis=-1) / np.maximum(drawn.sum(axis=-1), 1)


def _calibration_gaps(y: Ints, probabilities: Floats, blocks: Ints) -> Floats:
    claimed, happened = claims(y, probabilities)
    gaps = _add(blocks, happened - claimed, bin_of(claimed), CALIBRATION_BINS)
    return np.hstack([_add(blocks), gaps])


def _ece(gaps: Floats) -> Floats:
    """Expected calibration error of `claims`, over bins of equal width."""
    return np.abs(gaps[..., 1:]).sum(axis=-1) / gaps[..., 0]


accuracy = _mean("accuracy", is_right, higher_is_better=True)
macro_f1 = SumMetric("macro_f1", _macro_f1, higher_is_better=True, sums=_class_counts)
auc = SumMetric("auc", _auc, higher_is_better=True, sums=_placement_sums)
log_loss = _mean("log_loss", row_log_loss, higher_is_better=False)
brier = _mean("brier", _row_brier, higher_is_better=False)
ece = SumMetric("ece", _ece, higher_is_better=False, sums=_calibration_gaps)

METRICS: dict[str, Metric] = {m.name: m for m in (accuracy, macro_f1, auc, log_loss, brier, ece)}
BINARY_METRICS = by_name([accuracy, auc, log_loss, brier, ece])
MULTICLASS_METRICS = by_name([accuracy, macro_f1, log_loss, brier, ece])
HEADLINE_METRICS = by_name([accuracy, macro_f1, log_loss])
