"""Class-conditional label noise, estimated from anchor points (Patrini et al., 2017).

Calibrated probabilities have learnt the noise along with the classes, so their likelihood cannot
show it. The rows that a model is surest of can: any other label among those is taken for noise.
"""

import numpy as np
from scipy.optimize import minimize_scalar

from tarazu.arrays import Floats, Ints, Mask
from tarazu.calibration.softmax import softmax

# A model may not learn a class of fewer distinct rows, and then its doubt of their labels means
# nothing. It shows that it has by finding most of them, and at least this many.
SMALLEST_CLASS, _FEWEST_FOUND = 10, 3
# An anchor's top probability is nearly that of its class's surest tenth, and never a low one.
_SUREST, _NEARLY, _LEAST_SURE = 0.9, 0.95, 2 / 3
_FEWEST_ANCHORS = 20
# Each class's noise is pulled towards the corpus's as if by this many anchors.
_PRIOR_ANCHORS = 50


def noise_posterior(probabilities: Floats, y: Ints, groups: Ints) -> Floats | None:
    """(n,) the probability that each label is wrong, or None if the model is too unsure to tell.

    Args:
        probabilities: (n, K) out of sample.
        y: (n,) class codes.
        groups: (n,) duplicates share a number, and count once for each label that they have.
    """
    n_classes = probabilities.shape[1]
    distinct = np.unique(groups * n_classes + y, return_index=True)[1]
    sizes = np.bincount(y[distinct], minlength=n_classes)
    is_found = probabilities[distinct].argmax(axis=1) == y[distinct]
    found = np.bincount(y[distinct], is_found, n_classes)
    judged = ((sizes >= SMALLEST_CLASS) | (found >= np.maximum(_FEWEST_FOUND, sizes // 2 + 1)))[y]
    anchors = distinct[(_are_anchors(probabilities) & judged)[distinct]]
    if len(anchors) < _FEWEST_ANCHORS:
        return None
    transitions = _transitions(probabilities[anchors].argmax(axis=1), y[anchors], sizes)
    logits = np.log(np.maximum(probabilities, 1e-12))

    def joint(sharpness: float) -> Floats:
        """(n, K) P(true class, the row's label). Noise flattens what a model learns."""
        return softmax(sharpness * logits) * transitions.T[y]

    fit = minimize_scalar(lambda s: -np.log(joint(s).sum(axis=1)[judged]).sum(), bounds=(1, 8))
    chances = joint(fit.x)
    return judged * (1 - chances[np.arange(len(y)), y] / chances.sum(axis=1))


def _are_anchors(probabilities: Floats) -> Mask:
    guesses, top = probabilities.argmax(axis=1), probabilities.max(axis=1)
    least = np.zeros(probabilities.shape[1])
    for code in np.unique(guesses):
        least[code] = max(_NEARLY * np.quantile(top[guesses == code], _SUREST), _LEAST_SURE)
    return top >= least[guesses]


def _transitions(truth: Ints, labels: Ints, sizes: Ints) -> Floats:
    """(K, K) P(label | true class), from the anchors' classes and labels."""
    same = np.eye(len(sizes))
    counts = np.zeros_like(same)
    np.add.at(counts, (truth, labels), 1)
    rate = (np.sum(truth != labels) + 0.5) / (len(labels) + 1)  # Jeffreys's prior: never 0
    others = (1 - same) * (sizes + 1)
    counts += _PRIOR_ANCHORS * ((1 - rate) * same + rate * others / others.sum(axis=1)[:, None])
    return counts / counts.sum(axis=1, keepdims=True)
