"""Logarithmic opinion pooling: several classifiers' log probabilities in a weighted sum."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.softmax import fit_term_weights, smoothed_targets, softmax

# The standard deviation of a weight's normal prior. A few hundred rows outweigh that prior.
PRIOR_DEVIATION = 0.25
# The last member stays however bad it is, and a negative weight would reverse its ranking.
LEAST_WEIGHT = 1e-6
# Rows times classes times members that fit the weights. More would cost time and change nothing.
MAX_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Pool:
    """Scores `log_shares + Σ weights[m] (log p[m] - log_shares)`.

    Each member adds its evidence beyond the class shares, so with no evidence those remain.

    Attributes:
        weights: (M,) none of them negative. A member that was dropped has 0.
        log_shares: (K,) the logarithms of the smoothed class shares.
    """

    weights: Floats
    log_shares: Floats

    @classmethod
    def fit(cls, members: Floats, y: Ints, min_gain: float) -> Self:
        """Fit to out-of-sample log probabilities `members` (n, M, K) and class codes `y` (n,).

        Backward elimination drops a member whose weight is negative, and one that lowers the log
        loss by less than the share `min_gain` even with a standard error in its favour. Few rows
        cannot show that, and then every member stays, with about an equal weight.
        """
        sizes = 1 + np.bincount(y, minlength=members.shape[2])
        log_shares = np.log(sizes / sizes.sum())
        every = 1 + members.size // MAX_CELLS
        members, y = members[::every], y[::every]
        evidence = (members - log_shares).transpose(1, 0, 2)

        def fit_to(kept: list[int]) -> tuple[Floats, Floats]:
            return _weights_and_losses(evidence[kept], log_shares, y)

        kept = list(range(len(evidence)))
        weights, losses = fit_to(kept)
        while len(kept) > 1:
            worst = int(weights.argmin())
            if weights[worst] > 0:
                gains = np.array([fit_to([k for k in kept if k != m])[1] - losses for m in kept])
                bounds = gains.mean(axis=1) + gains.std(axis=1) / np.sqrt(len(y))
                if bounds[worst := int(bounds.argmin())] >= min_gain * losses.mean():
                    break
            del kept[worst]
            weights, losses = fit_to(kept)
        return cls(np.bincount(kept, weights.clip(min=LEAST_WEIGHT), len(evidence)), log_shares)

    def scores(self, members: Floats) -> Floats:
        """Logits (n, K) from log probabilities `members` (n, M, K)."""
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        return np.einsum("m,nmk->nk", self.weights, members - self.log_shares) + self.log_shares

    def predict_proba(self, members: Floats) -> Floats:
        """Probabilities (n, K) from log probabilities `members` (n, M, K)."""
        return softmax(self.scores(members))


def _weights_and_losses(evidence: Floats, log_shares: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The MAP weights (M,) of `evidence` (M, n, K), and each row's log loss (n,) under them."""
    count = len(evidence)
    terms = np.concatenate([evidence, np.broadcast_to(log_shares, (1, *evidence.shape[1:]))])
    # The last term is the class shares, which its prior holds at a weight of 1.
    means = np.append(np.full(count, 1 / count), 1)
    precisions = np.append(np.full(count, PRIOR_DEVIATION**-2), 1e12)
    targets = smoothed_targets(np.tensordot(means, terms, 1), y)
    weights = fit_term_weights(terms, targets, means, precisions)
    logits = np.tensordot(weights, terms, 1)
    return weights[:-1], np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(y)), y]
