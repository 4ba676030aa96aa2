"""Platt scaling: P(positive | score) = σ(w · score + b), fitted against soft targets."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from tarazu.arrays import Floats, Mask, finite_floats
from tarazu.calibration.solvers import Evaluation, minimise, newton_step
from tarazu.errors import InputError, some_of
from tarazu.parallel import progress
from tarazu.validation import check_number, check_whole

# SGD starts at ln 2. Noise can lift it a little above that; only divergence lifts it this far.
_DIVERGED_LOSS = 1.1 * math.log(2)
# A block stays in the cache. From 10,000 on, OpenBLAS would also wake its threads for each dot
# product, which takes far longer than the product.
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Platt:
    """A fitted sigmoid. `losses` is the mean log loss after each epoch or iteration."""

    w: float
    b: float
    losses: tuple[float, ...]

    def predict_proba(self, scores: ArrayLike) -> Floats:
        """The positive class's probability for each score, shape (n,)."""
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-(self.w * _score_column(scores) + self.b)))


def fit_platt(
    scores: ArrayLike,
    labels: ArrayLike,
    solver: str = "newton",
    eta0: float = 1e-4,
    alpha: float = 1e-4,
    epochs: int = 50,
) -> Platt:
    """Fit a sigmoid to held-out `scores` (n,) and their `labels` (n,).

    The labels take any two values. The one that sorts last is positive, as in scikit-learn.
    `eta0` (step size), `alpha` (L2 weight) and `epochs` apply to the `sgd` solver.
    """
    scores = _score_column(scores)
    targets = soft_targets(_positive_rows(labels, len(scores)))
    if solver == "newton":
        return fit_by_newton(scores, targets)
    if solver == "sgd":
        return _fit_by_sgd(scores, targets, eta0, alpha, epochs)
    raise InputError(f"There is no Platt solver {solver!r}. Choose newton or sgd.")


def soft_targets(positive: Mask) -> Floats:
    """(N₊+1)/(N₊+2) and 1/(N₋+2) in place of 1 and 0, so that separated scores have an optimum."""
    positives = np.count_nonzero(positive)
    negatives = len(positive) - positives
    return np.array([1 / (negatives + 2), (positives + 1) / (positives + 2)]).take(positive)


def fit_by_newton(scores: Floats, targets: Floats) -> Platt:
    """Newton with a line search (Lin, Lin and Weng, 2007), on scores moved into [-1, 1]."""
    # The mean would follow an outlier away from the other scores, and round off their digits.
    centre = float(np.median(scores[:: 1 + len(scores) // 1000] / 2))
    standard = scores / 2 - centre  # Halved, so that no difference overflows.
    spread = float(max(standard.max(), -standard.min(), np.finfo(float).tiny))
    standard /= spread
    share = targets.mean()
    start: Floats = np.array([0, math.log(share / (1 - share))])
    if len(scores) > 4 * _BLOCK_ROWS:
        # A sample's optimum saves most of the passes over all rows, unless it missed an outlier.
        sample = np.random.default_rng(0).integers(len(scores), size=_BLOCK_ROWS)
        if np.abs(standard[sample]).max() > 0.25:
            start, _ = minimise(partial(_log_loss, standard[sample], targets[sample]), start)
    (slope, intercept), losses = minimise(partial(_log_loss, standard, targets), start)
    w, b = slope / spread / 2, intercept - slope * centre / spread
    return Platt(float(w), float(b), tuple(losses))


def _log_loss(scores: Floats, targets: Floats, point: Floats) -> Evaluation:
    sums = np.zeros(6)
    for start in range(0, len(scores), _BLOCK_ROWS):
        s, t = scores[start : start + _BLOCK_ROWS], targets[start : start + _BLOCK_ROWS]
        z = point[0] * s + point[1]
        size = np.abs(z)
        p_max = 1 / (1 + np.exp(-size))  # max(p, 1 - p), which cannot overflow.
        offset = 0.5 - t
        loss = size.sum() / 2 + offset @ z - np.log(p_max).sum()
        residual = np.copysign(p_max - 0.5, z) + offset
        curvature = p_max * (1 - p_max)
        moment = curvature * s
        sums += loss, residual @ s, residual.sum(), moment @ s, moment.sum(), curvature.sum()
    means = sums / len(scores)
    gradient, hessian = means[1:3], means[[[3, 4], [4, 5]]]
    return float(means[0]), lambda: (gradient, newton_step(gradient, hessian))


def _fit_by_sgd(scores: Floats, targets: Floats, eta0: float, alpha: float, epochs: int) -> Platt:
    """From zero, for each row in order: w += η((t−p)f − αw/N) and b += η(t−p)."""
    check_number("eta0", eta0)
    check_number("alpha", alpha, at_least=0)
    check_whole("epochs", epochs)
    # With p = (1 + tanh(z/2)) / 2, and w and b held halved, a row costs one call and no branch.
    rows = list(zip(scores.tolist(), (2 * targets - 1).tolist(), strict=True))
    rate, decay, tanh = float(eta0) / 4, float(1 - eta0 * alpha / len(rows)), math.tanh
    half_w = half_b = 0.0
    losses = []
    for _ in progress(range(epochs), "Platt scaling", epochs):
        for score, target in rows:
            move = rate * (target - tanh(half_w * score + half_b))
            half_w = decay * half_w + move * score
            half_b += move
        with np.errstate(over="ignore", invalid="ignore"):
            losses.append(_log_loss(scores, targets, np.array([2 * half_w, 2 * half_b]))[0])
    if not losses[-1] < _DIVERGED_LOSS:
        raise InputError(
            f"SGD diverged: its log loss went from 0.693 to {losses[-1]:.3g}, with eta0={eta0:g}"
            f" and scores as large as {np.abs(scores).max():.3g}. Lower eta0, or use the newton"
            " solver."
        )
    return Platt(2 * half_w, 2 * half_b, tuple(losses))


def _score_column(scores: ArrayLike) -> Floats:
    column = finite_floats(scores, "scores")
    if column.shape[1:] not in ((), (1,)):
        raise InputError(
            f"Platt scaling takes one score per row, but scores has shape {column.shape}. Pass"
            " the positive class's column."
        )
    return column.reshape(-1)


def _positive_rows(labels: ArrayLike, rows: int) -> Mask:
    column = np.asarray(labels)
    if column.shape not in ((rows,), (rows, 1)):
        raise InputError(f"There are {rows} scores, but labels has shape {column.shape}.")
    if not rows:
        raise InputError("There are no scores to fit. Pass rows of both classes.")
    column = column.reshape(-1)
    try:
        if (missing := column != column).any():
            raise InputError(f"labels[{missing.argmax()}] is missing. Label that row or drop it.")
        like_first = column == column[0]
        other = column[like_first.argmin()]
        first_is_positive = column[0] > other
        if like_first.all() or not (like_first | (column == other)).all():
            found = np.unique(column).tolist()
            raise InputError(
                f"Platt scaling needs rows of exactly two classes, but labels holds {len(found)}:"
                f" {some_of([repr(label) for label in found], 5)}."
            )
    except TypeError as error:
        raise InputError(
            "labels holds missing values, or mixes text with numbers. Use two values of one type."
        ) from error
    return like_first if first_is_positive else ~like_first
