"""The points of each diagnostic curve, from class codes `y` (n,) and `probabilities` (n, K).

They equal scikit-learn's in the tests. Those give no count of rows in a bin, and their import
would add a second to each stage that draws them.
"""

from typing import NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.evaluation.metrics import CALIBRATION_BINS, bin_of, claims


class Reliability(NamedTuple):
    """One value for each bin that holds a row."""

    claimed: Floats
    observed: Floats
    rows: Ints


class Roc(NamedTuple):
    """One value for each threshold, from the highest down."""

    false_positive_rate: Floats
    true_positive_rate: Floats


class AccuracyByShare(NamedTuple):
    """One value for each distinct confidence, from the highest down."""

    share: Floats
    accuracy: Floats
    threshold: Floats


def reliability(y: Ints, probabilities: Floats, bins: int = CALIBRATION_BINS) -> Reliability:
    """Mean claimed probability and observed frequency in each bin that holds a row.

    The claim is the positive class's probability for two classes, else the top probability.
    """
    claimed, happened = claims(y, probabilities)
    _, filled, rows = np.unique(bin_of(claimed, bins), return_inverse=True, return_counts=True)
    observed = np.bincount(filled, happened) / rows
    return Reliability(np.bincount(filled, claimed) / rows, observed, rows)


def roc(y: Ints, probabilities: Floats) -> Roc:
    """The ROC curve of class 1, from (0, 0), with one point for each distinct probability."""
    _, rows, positives = _at_or_above(probabilities[:, 1], y == 1)
    true, false = np.append(0, positives), np.append(0, rows - positives)
    return Roc(false / max(false[-1], 1), true / max(true[-1], 1))


def accuracy_by_share(confidence: Floats, correct: Mask) -> AccuracyByShare:
    """What labelling only the rows at or above each `confidence` (n,) gives, the surest first."""
    threshold, rows, right = _at_or_above(confidence, correct)
    return AccuracyByShare(rows / len(correct), right / rows, threshold)


def _at_or_above(scores: Floats, hits: Mask) -> tuple[Floats, Ints, Ints]:
    """Each distinct score, descending, with the rows and the hits that reach it."""
    negated, level = np.unique(-scores, return_inverse=True)
    hits_by_level = np.bincount(level[hits], minlength=len(negated))
    return -negated, np.bincount(level).cumsum(), hits_by_level.cumsum()
