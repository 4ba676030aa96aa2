"""How sure a model must be for its labels to reach a stated accuracy.

Every threshold on a fixed grid gets an exact binomial test. Fixed-sequence testing with a
Bonferroni split shares one error budget among them, so the guarantee covers the search too.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError

CONFIDENCE = 0.95
# A promise is taken to depend on any field, such as the title, that this share of the rows have.
_USUAL_FIELD_SHARE = 0.1

# Candidates run from strict to lenient, as log odds above those of the accuracy asked for.
_OFFSETS = np.append(np.arange(160, -161, -1) / 20, -np.inf)
# Where the error budget enters. A test that passes hands its budget to the next, and one that
# fails loses it. A calibrated model's evidence is strongest near 0, where the rows added are
# about as sure as the accuracy asked for. The rest serves models that are too bold or too shy.
_BUDGET_SHARES = {4.0: 0.05, 2.0: 0.05, 1.0: 0.1, 0.0: 0.65, -1.0: 0.1, -np.inf: 0.05}
_FALLBACK_ACCURACIES = (0.999, 0.998, 0.995, *(percent / 100 for percent in range(99, 0, -1)))


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """For held-out rows, least sure first: the top probability, and whether its class was right.

    `fields` holds a bit mask of the fields that each row had text in, and `unfamiliar` whether it
    was flagged, where those are known. Flagged rows are never labelled, so no test counts them.
    """

    top_probabilities: Floats
    correct: Mask
    fields: Ints | None = None
    unfamiliar: Mask | None = None

    @classmethod
    def from_held_out(
        cls,
        probabilities: Floats,
        y: Ints,
        groups: Ints | None = None,
        fields: Ints | None = None,
        unfamiliar: Mask | None = None,
    ) -> Self:
        """Record probabilities (n, K) of rows that neither the model nor its calibrator saw."""
        # Duplicates are right or wrong together, so a group is one piece of evidence.
        rows = np.arange(len(y)) if groups is None else np.unique(groups, return_index=True)[1]
        top = probabilities.max(axis=1)
        rows = rows[np.argsort(top[rows], kind="stable")]
        correct = probabilities.argmax(axis=1) == y
        return cls(top, correct, fields, unfamiliar)._take(rows)

    @property
    def familiar(self) -> Self:
        """The record of the rows that could be labelled."""
        return self if self.unfamiliar is None else self._take(~self.unfamiliar)

    def thresholds(self, accuracy: float, fields: Ints, unfamiliar: Mask | None = None) -> Floats:
        """(n,) `threshold` for rows with these masks of fields, and infinity where there is none.

        A row that lacks a field is also held to the record of the rows that lacked it too, and an
        `unfamiliar` (n,) one has no threshold.
        """
        thresholds = np.full(len(fields), self.threshold(accuracy))
        for lacking in set((masks := self.lacking(fields)).tolist()) - {0}:
            record = self._take((self.fields & lacking) == 0)
            own = record._lowest_proven(accuracy)
            least = np.inf if own is None else max(own, record.familiar.top_probabilities[0])
            thresholds[masks == lacking] = np.maximum(thresholds[masks == lacking], least)
        return thresholds if unfamiliar is None else np.where(unfamiliar, np.inf, thresholds)

    def lacking(self, fields: Ints) -> Ints:
        """(n,) masks of the fields that the record rests on, and that are not in `fields`."""
        if self.fields is None:
            return np.zeros_like(fields)
        counts = np.bincount(self.fields)
        bits = np.unpackbits(np.arange(len(counts), dtype=np.uint8)[:, None], axis=1)
        usual = counts @ bits >= _USUAL_FIELD_SHARE * len(self.fields)
        return np.packbits(usual) & ~fields.astype(np.uint8)

    @lru_cache(16)  # noqa: B019 (a record is small, and a server asks on every request)
    def threshold(self, accuracy: float) -> float:
        """Familiar rows with at least this top probability reach `accuracy`, at 95% confidence."""
        if not 0 < accuracy < 1:
            raise InputError(
                f"The accuracy must be above 0 and below 1, like 0.95, not {accuracy}."
            )
        threshold = self._lowest_proven(accuracy)
        if threshold is None:
            raise InputError(
                f"The model's {len(self.correct):,} distinct held-out rows cannot show an accuracy"
                f" of {accuracy:g} with {CONFIDENCE:.0%} confidence. {self._advice(accuracy)}"
            )
        # Nothing is known of rows less sure than any on record.
        return max(threshold, float(self.familiar.top_probabilities[0]))

    def _take(self, rows: Ints | Mask) -> Self:
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    def _lowest_proven(self, accuracy: float) -> float | None:
        from scipy.special import bdtr, expit, logit

        thresholds = expit(logit(accuracy) + _OFFSETS)
        record = self.familiar
        below = np.searchsorted(record.top_probabilities, thresholds)
        errors_below = np.append(0, np.cumsum(~record.correct))
        p_values = bdtr(
            errors_below[-1] - errors_below[below], len(record.correct) - below, 1 - accuracy
        )
        lowest, budget = None, 0.0
        for offset, threshold, p_value in zip(_OFFSETS, thresholds, p_values, strict=True):
            budget += _BUDGET_SHARES.get(offset, 0) * (1 - CONFIDENCE)
            if budget and p_value <= budget:
                lowest = float(threshold)
            else:
                budget = 0.0
        return lowest

    def _advice(self, asked: float) -> str:
        for accuracy in _FALLBACK_ACCURACIES:
            if accuracy < asked and (threshold := self._lowest_proven(accuracy)) is not None:
                share = np.sum(self.familiar.top_probabilities >= threshold) / len(self.correct)
                return (
                    f"They support {accuracy:g}, which labels about {share:.0%} of rows: ask for"
                    " that, or train on more rows."
                )
        return "They support no lower accuracy either: train on more rows."
