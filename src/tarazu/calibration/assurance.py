"""How sure a model must be for its labels to reach a stated accuracy.

Every threshold on a fixed grid gets an exact binomial test, and the fallback procedure shares
one error budget among them, so the guarantee covers the search as well as the threshold found.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError

CONFIDENCE = 0.95

# Candidates run from strict to lenient, as log odds above those of the accuracy asked for.
_OFFSETS = np.append(np.arange(160, -161, -1) / 20, -np.inf)
# Where the error budget enters. A test that passes hands its budget to the next, and one that
# fails loses it. A calibrated model's evidence is strongest near 0, where the rows added are
# about as sure as the accuracy asked for. The rest serves models that are too bold or too shy.
_SHARES = {4.0: 0.05, 2.0: 0.05, 1.0: 0.1, 0.0: 0.65, -1.0: 0.1, -np.inf: 0.05}
_FALLBACK_ACCURACIES = (0.999, 0.998, 0.995, *(percent / 100 for percent in range(99, 0, -1)))


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """For held-out rows, least sure first: the top probability, and whether its class was right."""

    top_probabilities: Floats
    correct: Mask

    @classmethod
    def from_held_out(cls, probabilities: Floats, y: Ints, groups: Ints | None = None) -> Self:
        """Record probabilities (n, K) of rows that neither the model nor its calibrator saw."""
        # Duplicates are right or wrong together, so a group is one piece of evidence.
        rows = np.arange(len(y)) if groups is None else np.unique(groups, return_index=True)[1]
        top = probabilities.max(axis=1)[rows]
        correct = (probabilities.argmax(axis=1) == y)[rows]
        order = np.argsort(top, kind="stable")
        return cls(top[order], correct[order])

    def threshold(self, accuracy: float) -> float:
        """Rows whose top probability is at least this reach `accuracy`, with 95% confidence."""
        if not 0 < accuracy < 1:
            raise InputError(
                f"The accuracy must be above 0 and below 1, like 0.95, not {accuracy}."
            )
        threshold = self._lowest_proven(accuracy)
        if threshold is None:
            raise InputError(
                f"The model's {len(self.correct):,} distinct held-out rows cannot show an accuracy"
                f" of {accuracy:g} with {CONFIDENCE:.0%} confidence. {self._way_out(accuracy)}"
            )
        # Nothing is known of rows less sure than any on record, such as text in another language.
        return max(threshold, float(self.top_probabilities[0]))

    def _lowest_proven(self, accuracy: float) -> float | None:
        from scipy.special import bdtr, expit, logit

        thresholds = expit(logit(accuracy) + _OFFSETS)
        below = np.searchsorted(self.top_probabilities, thresholds)
        errors_below = np.append(0, np.cumsum(~self.correct))
        p_values = bdtr(
            errors_below[-1] - errors_below[below], len(self.correct) - below, 1 - accuracy
        )
        lowest, budget = None, 0.0
        for offset, threshold, p_value in zip(_OFFSETS, thresholds, p_values, strict=True):
            budget += _SHARES.get(offset, 0) * (1 - CONFIDENCE)
            if budget and p_value <= budget:
                lowest = float(threshold)
            else:
                budget = 0.0
        return lowest

    def _way_out(self, asked: float) -> str:
        for accuracy in _FALLBACK_ACCURACIES:
            if accuracy < asked and (threshold := self._lowest_proven(accuracy)) is not None:
                share = np.mean(self.top_probabilities >= threshold)
                return (
                    f"They support {accuracy:g}, which labels about {share:.0%} of rows: ask for"
                    " that, or train on more rows."
                )
        return "They support no lower accuracy either: train on more rows."
