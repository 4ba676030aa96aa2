"""Any classifier's scores turned into probabilities, by one of five methods."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.scalings import (
    IsotonicScaling,
    MatrixScaling,
    PlattScaling,
    Scaling,
    TemperatureScaling,
)
from tarazu.errors import InputError

_FITS: dict[str, Callable[[Floats, Ints], Scaling]] = {
    "platt": PlattScaling.fit,
    "isotonic": IsotonicScaling.fit,
    "temperature": TemperatureScaling.fit,
    "matrix": MatrixScaling.fit,
}
METHODS = ("none", *_FITS)

# About the least that float64 can take from 1, so that no probability is exactly 0 or 1.
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Calibrator:
    """A score more than `widest_gap` below its row's best, such as -inf, counts as that far."""

    widest_gap: float
    scaling: Scaling

    def predict_proba(self, scores: Floats) -> Floats:
        """Probabilities (n, K), each strictly between 0 and 1, with rows that sum to 1."""
        gaps = np.maximum(_gaps(scores), -self.widest_gap)
        weights = np.maximum(self.scaling.apply(gaps), _LEAST_PROBABILITY)
        return weights / weights.sum(axis=1, keepdims=True)


def fit_calibrator(method: str, scores: Floats, y: Ints) -> Calibrator:
    """Fit `method` to held-out scores (n, K) and class codes y (n,), which may lack classes."""
    if method not in METHODS:
        raise InputError(f"There is no calibration method {method!r}. Choose {', '.join(METHODS)}.")
    if method == "none":
        return Calibrator(float(-np.log(_LEAST_PROBABILITY)), TemperatureScaling(1.0))
    gaps, y = _gaps(scores), np.asarray(y)
    if not len(gaps):
        raise InputError("There are no held-out rows to calibrate on. Add labelled rows.")
    if y.shape != (len(gaps),) or y.min() < 0 or y.max() >= gaps.shape[1]:
        raise InputError(f"Scores of shape {gaps.shape} need one label per row, each a column.")
    widest_gap = -2 * float(gaps.min(where=np.isfinite(gaps), initial=0)) or 1.0
    return Calibrator(widest_gap, _FITS[method](np.maximum(gaps, -widest_gap), y))


def _gaps(scores: Floats) -> Floats:
    """Each score less its row's best. A row that is all -inf or all +inf is a tie."""
    scores = np.ascontiguousarray(scores, float)
    if scores.ndim != 2 or scores.shape[1] < 2:
        raise InputError(f"Scores need one column per class, but have shape {scores.shape}.")
    best = scores.max(axis=1, keepdims=True)
    if (broken := np.isnan(best)).any():
        raise InputError(
            f"The classifier scored row {broken.argmax()} as NaN. Check its settings: its fit may"
            " have diverged."
        )
    return np.subtract(scores, best, out=np.zeros_like(scores), where=scores != best)
