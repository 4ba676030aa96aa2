"""A model of label noise, fitted to out-of-sample probabilities. See docs/labels.md."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tarazu.arrays import Floats, Ints
from tarazu.calibration.softmax import softmax


def noise_posterior(probabilities: Floats, y: Ints, groups: Ints) -> Floats:
    """(n,) the probability that each label is a slip, from `probabilities` (n, K) and `y` (n,)."""
    classes = probabilities.shape[1]
    logits, rows = np.log(np.maximum(probabilities, 1e-12)), np.arange(len(y))
    sizes = np.bincount(np.unique(groups * classes + y) % classes, minlength=classes)
    shares = (sizes / sizes.sum())[y]
    missed = 1 / sizes[y] ** 2

    def parts(point: Floats) -> tuple[Floats, Floats]:
        p, rate = softmax(np.exp(point[0]) * logits)[rows, y], expit(point[1])
        return (1 - rate) * ((1 - missed) * p + missed * shares), rate * (1 - p) * shares

    def loss(point: Floats) -> float:
        return -float(np.log(np.add(*parts(point))).sum())

    right, wrong = parts(minimize(loss, [0.0, -3.0], bounds=[(-1, 2), (-12, 0)]).x)
    return wrong / (right + wrong)
