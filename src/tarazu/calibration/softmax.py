"""Softmax over a weighted sum of views. Temperature scaling is the case of one view."""

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.solvers import Evaluation, minimise, newton_step


def softmax(logits: Floats) -> Floats:
    """Probabilities (n, K) from logits (n, K)."""
    return _softmax_with_totals(logits)[0]


def cross_entropy(logits: Floats, targets: Floats) -> tuple[float, Floats]:
    """The mean log loss of softmax(logits) against targets (n, K), and those probabilities."""
    probabilities, log_totals = _softmax_with_totals(logits)
    return float(log_totals.sum() - np.vdot(targets, logits)) / len(logits), probabilities


def smoothed_targets(scores: Floats, y: Ints) -> Floats:
    """Label smoothing: one-hot rows (n, K), with 1/(n+2) moved to the best-scoring wrong class.

    As in Platt scaling, separated scores then have a finite optimum. Spreading that share over
    all wrong classes would instead let the most hopeless one set the temperature.
    """
    rows, epsilon = np.arange(len(y)), 1 / (len(y) + 2)
    wrong = scores.copy()
    wrong[rows, y] = -np.inf
    targets = (wrong == wrong.max(axis=1, keepdims=True)).astype(float)
    targets *= epsilon / targets.sum(axis=1, keepdims=True)
    targets[rows, y] = 1 - epsilon
    return targets


def fit_view_weights(views: Floats, y: Ints) -> Floats:
    """The weights (V,) that give softmax(weights @ views) the least log loss.

    `views` (n, V, K) holds finite scores, each view on any scale and with any offset per row.
    A weight may be negative, and is 0 for a view that is constant.
    """
    gaps = np.array(views.transpose(1, 0, 2), float, order="C")
    gaps -= gaps.max(axis=2, keepdims=True)
    scales = -gaps.mean(axis=(1, 2))
    scales[scales == 0] = 1
    gaps /= scales[:, None, None]
    no_prior = np.zeros(len(gaps))
    return (
        fit_term_weights(gaps, smoothed_targets(gaps.sum(axis=0), y), no_prior, no_prior) / scales
    )


def fit_term_weights(terms: Floats, targets: Floats, means: Floats, precisions: Floats) -> Floats:
    """The MAP weights (T,) of `terms` (T, n, K) in a softmax, against `targets` (n, K).

    Each weight has a normal prior, with `means` (T,) and `precisions` (T,).
    """
    flat, rows = terms.reshape(len(terms), -1), len(targets)

    def objective(weights: Floats) -> Evaluation:
        loss, probabilities = cross_entropy((weights @ flat).reshape(targets.shape), targets)
        prior_gradient = precisions * (weights - means) / rows

        def derivatives() -> tuple[Floats, Floats]:
            gradient = flat @ (probabilities - targets).ravel() / rows + prior_gradient
            spread = terms - np.einsum("tnk,nk->tn", terms, probabilities)[:, :, None]
            spread *= np.sqrt(probabilities)
            spread = spread.reshape(flat.shape)
            return gradient, newton_step(gradient, (spread @ spread.T + np.diag(precisions)) / rows)

        return loss + float(prior_gradient @ (weights - means)) / 2, derivatives

    return minimise(objective, means)[0]


def fit_positive_view_weights(views: Floats, y: Ints) -> Floats:
    """Like `fit_view_weights`, but views with a negative weight are dropped, the worst first."""
    weights, sizes = np.zeros(views.shape[1]), np.ptp(views, axis=2).mean(axis=0)
    kept = np.ones(len(weights), bool)
    while kept.any():
        weights[kept] = fit_view_weights(views[:, kept], y)
        if weights.min() >= 0:
            break
        worst = (weights * sizes).argmin()
        weights[worst], kept[worst] = 0, False
    return weights


def _softmax_with_totals(logits: Floats) -> tuple[Floats, Floats]:
    top = logits.max(axis=1, keepdims=True)
    odds = logits - top
    np.exp(odds, out=odds)
    totals = odds.sum(axis=1, keepdims=True)
    odds /= totals
    return odds, top + np.log(totals)
