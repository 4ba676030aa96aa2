"""Fitting an ensemble to predictions that its members have made already. See docs/neural.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from tarazu.arrays import Floats, Ints
from tarazu.calibration.cross_fit import cross_fit
from tarazu.calibration.pool import Pool
from tarazu.corpus.split import Labels
from tarazu.model.featurizer import Features
from tarazu.model.fitting import Fitted, HeldOut, Recipe, calibrate
from tarazu.model.model import Model
from tarazu.model.pooled import PooledFeaturizer
from tarazu.model.training import Fit
from tarazu.validation import check_number


class Ensemble(BaseEstimator):
    """The settings of a pool of the sweep's other classifiers, which `fit_ensemble` fits.

    Args:
        min_gain: A member is dropped if it lowers the log loss by less than this share.
    """

    reads: ClassVar[str] = "members"
    calibrated: ClassVar[bool] = True

    def __init__(self, min_gain: float = 0.005) -> None:
        self.min_gain = min_gain

    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""
        check_number("min_gain", self.min_gain, at_least=0, below=1)


def fit_ensemble(
    recipe: Recipe, members: Sequence[Fitted], labels: Labels, training: Ints
) -> Fitted:
    """Pool `members`, which were fitted to the `training` rows, on the rows that all held out.

    The choice of members and their weights are cross-fitted by duplicate group, so the result's
    held-out predictions are out of sample too. Its model holds only the members that it kept.
    """
    rows = reduce(np.intersect1d, [member.rows for member in members])
    held_out = np.log(np.stack([m.probabilities[np.isin(m.rows, rows)] for m in members], axis=1))
    fit_pool, y = partial(Pool.fit, min_gain=recipe.estimator.min_gain), labels.y[rows]
    pool = fit_pool(held_out, y)
    pooled = cross_fit(fit_pool, held_out, y, labels.groups[rows], recipe.seed)

    places = np.flatnonzero(pool.weights).tolist()
    kept, head = [members[place] for place in places], replace(pool, weights=pool.weights[places])
    featurizer = PooledFeaturizer.of([member.model for member in kept])
    features = Features(featurizer, _LogProbabilities(kept), kept[0].features.filled)
    converged = all(member.fit.converged for member in kept)
    fit = Fit(head, saveable=True, converged=converged, loss_curve=[], held_out_scores=None)
    with np.errstate(divide="ignore"):
        scores = HeldOut(rows, np.log(pooled))
    # The test for unfamiliar articles is the same for every classifier, so any member's will do.
    familiarity = kept[0].model.familiarity
    assert familiarity
    return calibrate(recipe, features, fit, labels, training, scores, familiarity, kept[0].verdicts)


def weights_of(model: Model) -> dict[str, float]:
    """Each member that an ensemble kept, with its weight. Any other model has none."""
    if not (isinstance(model.featurizer, PooledFeaturizer) and isinstance(model.head, Pool)):
        return {}
    names = (member.name for member in model.featurizer.members)
    return dict(zip(names, model.head.weights.tolist(), strict=True))


@dataclass(frozen=True)
class _LogProbabilities:
    """The corpus as a pool reads it, (n, M, K). Only the rows that are asked for are scored."""

    members: Sequence[Fitted]

    def __getitem__(self, rows: Ints) -> Floats:
        each = [m.model.calibrator.predict_proba(m.scores_of(rows)) for m in self.members]
        return np.log(np.stack(each, axis=1))
