"""Stacking: the views' scores in a weighted sum, then matrix scaling, give log-probabilities."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.cross_fit import FOLDS
from tarazu.calibration.matrix import fit_matrix
from tarazu.calibration.softmax import fit_term_weights
from tarazu.parallel import run_jobs
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.views import ViewScores

# Each term of the sum, with the mean and standard deviation of its weight's normal prior. A few
# hundred rows outweigh the prior, and a handful of rows fall back on it.
PRIORS = {
    "words": (1.5, 2.5),
    "log words": (1.4, 0.6),
    "bayes": (0.07, 0.06),
    "complement": (0.13, 0.13),
    "pairs": (2.0, 3.5),
    "log pairs": (0.4, 0.4),
    "class size": (-0.4, 0.5),
    "log embeddings": (0.7, 0.6),
    "log neighbours": (0.5, 0.5),
    "names": (2.0, 3.0),
}
# Added before a logarithm: an estimated probability this small is mostly noise.
LOG_OFFSET = 0.03
# Rows times classes that fit the blend. More would cost memory and change nothing.
MAX_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Blend:
    """The meta-learner.

    Attributes:
        class_shares: (K,) the smoothed class priors.
        weights: The weight of each term of PRIORS that the views can give.
        matrix, bias: (K, K) and (K,), the matrix scaling of the weighted sum.
    """

    class_shares: Floats
    weights: dict[str, float]
    matrix: Floats
    bias: Floats

    @classmethod
    def fit(cls, view_scores: ViewScores, labels: FoldedLabels) -> tuple[Self, Floats]:
        """Fit to out-of-sample scores. Also return out-of-fold probabilities (n, K)."""
        work = partial(cls._fit_without, view_scores, labels)
        *by_fold, whole = run_jobs(work, range(FOLDS + 1), "Blending views")
        held_out = np.empty((len(labels.y), labels.n_classes))
        for fold, blend in enumerate(by_fold):
            rows = np.flatnonzero(labels.folds == fold)
            held_out[rows] = np.exp(blend.log_probabilities(take_rows(view_scores, rows)))
        return whole, held_out

    def log_probabilities(self, view_scores: ViewScores) -> Floats:
        """Calibrated log-probabilities (n, K) from the views' scores."""
        terms = (w * _term(n, view_scores, self.class_shares) for n, w in self.weights.items())
        logits = _centred(reduce(np.add, terms))
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        logits = np.einsum("nj,jk->nk", logits, self.matrix) + self.bias
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    @classmethod
    def _fit_without(cls, view_scores: ViewScores, labels: FoldedLabels, fold: int) -> Self:
        targets = labels.targets(without_fold=fold)
        sizes = 1 + targets.sum(axis=0, dtype=float)
        shares = sizes / sizes.sum()
        names = [name for name in PRIORS if _source(name) in view_scores]
        weights, deviations = np.array([PRIORS[name] for name in names]).T

        rows = labels.calibration_rows()
        rows = labels.sample(rows[labels.folds[rows] != fold], MAX_CELLS // labels.n_classes)
        # With little or no evidence that the views are right, expect half as much of them.
        weights *= (len(rows) + 10) / (len(rows) + 20)
        if len(rows):
            view_scores = take_rows(view_scores, rows)
            terms = _centred(np.stack([_term(name, view_scores, shares) for name in names]))
            weights = fit_term_weights(terms, targets[rows], weights, deviations**-2.0)
            matrix, bias = fit_matrix(np.tensordot(weights, terms, 1), labels.y[rows])
        else:
            matrix, bias = np.eye(labels.n_classes), np.zeros(labels.n_classes)
        return cls(shares, dict(zip(names, weights.tolist(), strict=True)), matrix, bias)


def _source(term: str) -> str:
    return "words" if term == "class size" else term.removeprefix("log ")


def _term(name: str, view_scores: ViewScores, class_shares: Floats) -> Floats:
    """One (n, K) term of the sum."""
    scores = view_scores[_source(name)].astype(float)
    if name == "class size":
        # Ridge scores sum to about 1 on familiar text and to 0 on unknown text. This corrects
        # their pull towards large classes, so it fades when they do.
        scores = scores.sum(axis=1, keepdims=True) * np.log(class_shares)
    elif name.startswith("log "):
        # These scores estimate probabilities, and a softmax wants their logarithms.
        scores = np.log(
            np.maximum(scores, 0) + LOG_OFFSET * np.sqrt(class_shares * len(class_shares))
        )
    return scores


def _centred(scores: Floats) -> Floats:
    return scores - scores.mean(axis=-1, keepdims=True)


def take_rows(view_scores: ViewScores, rows: Ints) -> ViewScores:
    """Each view's scores of `rows`."""
    return {name: scores[rows] for name, scores in view_scores.items()}
