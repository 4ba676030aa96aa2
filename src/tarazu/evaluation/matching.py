"""Lining up two runs' predictions row by row."""

from dataclasses import dataclass, replace

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.evaluation.predictions import Predictions

LEAST_SHARED = 0.8
# Another CPU may change the last of the digits that a predictions file keeps.
_LAST_DIGIT = 3e-4


@dataclass(frozen=True)
class Matched:
    """The rows that both runs held out, with the same order, groups, classes and labels."""

    base: Predictions
    head: Predictions
    base_rows: int
    head_rows: int
    relabelled: int
    in_new_classes: int  # left out: the base run has no probability for their label

    @property
    def comparable(self) -> bool:
        """Whether the shared rows are most of each run's."""
        return len(self.head) >= LEAST_SHARED * max(self.base_rows, self.head_rows, 1)

    @property
    def identical(self) -> bool:
        """Whether every row has the same prediction, up to the last digit stored."""
        before, after = self.base.probabilities, self.head.probabilities
        same_labels = np.array_equal(before.argmax(axis=1), after.argmax(axis=1))
        # The classes that a cut file leaves out share the rounding errors of those it keeps.
        slack = 2e-5 if self.base.kept or self.head.kept else 1e-14
        return same_labels and np.allclose(before, after, rtol=_LAST_DIGIT, atol=slack)


def match(base: Predictions, head: Predictions) -> Matched:
    """Pair rows by id, and judge both runs by `head`'s labels."""
    if np.array_equal(base.ids, head.ids):  # as in most sweeps, and much quicker
        in_base = in_head = np.argsort(base.ids, kind="stable")
    else:
        _, in_base, in_head = np.intersect1d(_keys(base.ids), _keys(head.ids), True, True)
    known = np.isin(head.classes, base.classes)[head.y[in_head]]
    before, after = base[in_base[known]], head[in_head[known]]
    classes = tuple(dict.fromkeys(head.classes + base.classes))
    if kept := [run.kept for run in (base, head) if run.kept]:
        # Otherwise what one file left out would count as a change.
        before, after = before.cut(min(kept)), after.cut(min(kept))
    groups = _connected_components(before.groups, after.groups)

    def with_all_classes(run: Predictions) -> Predictions:
        probabilities: Floats = np.zeros((len(run), len(classes)))
        probabilities[:, [classes.index(name) for name in run.classes]] = run.probabilities
        return replace(run, groups=groups, y=after.y, probabilities=probabilities, classes=classes)

    relabelled = np.array(base.classes)[before.y] != np.array(head.classes)[after.y]
    counts = len(base), len(head), int(relabelled.sum()), int((~known).sum())
    return Matched(with_all_classes(before), with_all_classes(after), *counts)


def _keys(ids: np.ndarray) -> np.ndarray:
    """Ids made distinct: the n-th copy of an article pairs with the n-th copy."""
    order = np.argsort(ids, kind="stable")
    copy = np.empty(len(ids), int)
    copy[order] = np.arange(len(ids)) - np.searchsorted(ids[order], ids[order])
    return np.strings.add(np.strings.add(ids, " "), copy.astype(str))


def _connected_components(*groupings: Ints) -> Ints:
    """Groups that keep together all rows that any of `groupings` keeps together."""
    leaders = np.arange(len(groupings[0]))
    codes = [np.unique(grouping, return_inverse=True)[1] for grouping in groupings]
    while True:
        previous = leaders
        for group in codes:
            first = np.full(len(leaders), len(leaders))
            np.minimum.at(first, group, leaders)
            leaders = leaders[first[group]]
        if np.array_equal(leaders, previous):
            return leaders
