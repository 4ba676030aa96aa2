"""The one way to make a model: fit, calibrate on out-of-sample scores, and record those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import fit_calibrator
from tarazu.calibration.cross_fit import assign_folds, cross_fit
from tarazu.classifiers.heads import Head
from tarazu.corpus.split import ENOUGH_VALIDATED, Labels, Rotation, Split
from tarazu.evaluation.metrics import HEADLINE_METRICS, summary
from tarazu.model.familiarity import Familiarity, Verdicts, hedged
from tarazu.model.featurizer import Features
from tarazu.model.model import Model
from tarazu.model.training import Fit, train
from tarazu.parallel import meanwhile

# Every article's features, with whatever is learnt taken from the given rows alone.
type Featurize = Callable[[Ints], Features]

# Of the training rows. A fold's fit then learns from 60% or more, as a rotation's does.
LARGEST_FOLD = 0.4
# With this share of them scored already, the rest are not worth another fit.
ENOUGH_SCORED = 0.9
BLOCK_ROWS = 8192


class HeldOut(NamedTuple):
    """Uncalibrated `scores` (m, K) of `rows` (m,), each from a fit that never saw its group."""

    rows: Ints
    scores: Floats


@dataclass(frozen=True)
class Recipe:
    """A classifier and its settings.

    Attributes:
        estimator: Unfitted. Each fit takes a copy.
        tfidf: Whether counts are first weighed by TF-IDF.
        calibration: One of `calibrators.METHODS`.
        seed: For the folds of cross-fitting.
        source: What to call the training articles, such as "articles of archive.csv".
        text_columns: The columns that the user named as text.
    """

    name: str
    estimator: Any
    tfidf: bool = False
    calibration: str = "matrix"
    seed: int = 0
    source: str = "texts"
    text_columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fitted:
    """A model, and predictions that were each made without their row or its duplicates.

    Attributes:
        features: Every article as the model's head reads it.
        rows: (m,) the rows that have such a prediction, ascending.
        scores: (m, K) before calibration.
        probabilities: (m, K) from calibrators that never saw the row either.
        verdicts: Which of the whole corpus are unfamiliar, each by a test that never saw it.
    """

    model: Model
    fit: Fit
    features: Features
    rows: Ints
    scores: Floats
    probabilities: Floats
    verdicts: Verdicts

    def scores_of(self, rows: Ints) -> Floats:
        """(len(rows), K) the model's own scores for some of the corpus."""
        return _scores(self.model.head, self.features, rows)

    def predict_proba(self, rows: Ints) -> Floats:
        """(len(rows), K) the model's own probabilities for some of the corpus."""
        probabilities = self.model.calibrator.predict_proba(self.scores_of(rows))
        return hedged(probabilities, self.verdicts.foreign[rows])


def fit_model(
    recipe: Recipe,
    featurize: Featurize,
    labels: Labels,
    training: Ints,
    rotations: Sequence[Rotation] = (),
    known: HeldOut | None = None,
) -> Fitted:
    """Fit `recipe` to the `training` rows, and calibrate it on the `rotations`' predictions.

    With no rotations, the training rows themselves are cross-validated: by the estimator where it
    does that while fitting, as `Stack` does, and else in the fewest folds that leave each fit 60%
    of them. Rows whose scores are `known` from earlier fits of this recipe need no fold. Fits learn
    from the corrected labels. Calibration and the track record are judged by the original ones.
    """
    size = len(labels.classes)
    if hasattr(recipe.estimator, "check_classes"):
        recipe.estimator.check_classes(labels.classes)

    def fit_on(features: Features, rows: Ints) -> Fit:
        y, groups = labels.corrected[rows], labels.groups[rows]
        return train(recipe.estimator, features.take(rows), y, groups, labels.classes, recipe.tfidf)

    def scores_of(rotation: Rotation) -> Floats:
        if len(present := np.unique(labels.corrected[rotation.training])) < 2:  # nothing to learn
            return np.tile(np.isin(range(size), present) * 1.0, (len(rotation.validation), 1))
        same = np.array_equal(rotation.training, training)
        own_features = features if same else featurize(rotation.training)
        own_fit = fit if same else fit_on(own_features, rotation.training)
        return _scores(own_fit.head, own_features, rotation.validation)

    features = featurize(training)
    test = partial(Familiarity.fit, features.documents, labels.y, labels.groups, training)
    # In a large fit, a thread would save little of the time and add to the peak of memory.
    with meanwhile(partial(test, recipe.seed), pays=len(training) < BLOCK_ROWS) as fit_familiarity:
        fit = fit_on(features, training)
        familiar = fit_familiarity()
    if rotations or fit.held_out_scores is None:
        known = known or HeldOut(np.empty(0, int), np.empty((0, size)))
        rotations = rotations or _folds(labels, training, known.rows, recipe.seed)
        rows = np.concatenate([known.rows, *(rotation.validation for rotation in rotations)])
        scores = np.vstack([known.scores, *map(scores_of, rotations)])
        held_out = HeldOut(np.sort(rows), scores[np.argsort(rows)])
    else:
        held_out = HeldOut(training, fit.held_out_scores)
    return calibrate(recipe, features, fit, labels, training, held_out, *familiar)


def calibrate(
    recipe: Recipe,
    features: Features,
    fit: Fit,
    labels: Labels,
    training: Ints,
    held_out: HeldOut,
    familiarity: Familiarity,
    verdicts: Verdicts,
) -> Fitted:
    """The model of a `fit` to the `training` rows, with what its `held_out` scores say of it."""
    rows, scores = held_out
    y, groups = labels.y[rows], labels.groups[rows]
    # A classifier that calibrates itself has had matrix scaling, and a second only adds noise.
    is_scaled = recipe.calibration == "matrix" and getattr(recipe.estimator, "calibrated", False)
    # But it was scaled to corrected labels, which lack just the rows that it got surely wrong.
    again = "none" if np.array_equal(labels.corrected, labels.y) else "temperature"
    method = again if is_scaled else recipe.calibration
    calibrator = fit_calibrator(method, scores, y)
    if method == "none":
        probabilities = calibrator.predict_proba(scores)
    else:
        probabilities = cross_fit(partial(fit_calibrator, method), scores, y, groups, recipe.seed)
    probabilities = hedged(probabilities, verdicts.foreign[rows])
    model = Model(
        featurizer=features.featurizer,
        head=fit.head,
        calibrator=calibrator,
        classes=labels.classes,
        track_record=TrackRecord.from_held_out(
            probabilities, y, groups, features.filled[rows], verdicts.unfamiliar[rows]
        ),
        name=recipe.name,
        trained_on=f"{len(training):,} {recipe.source}",
        text_columns=recipe.text_columns,
        finds_tags=False,
        familiarity=familiarity,
        fingerprints=labels.fingerprints and labels.fingerprints[np.union1d(training, rows)],
        scheme=labels.scheme,
        held_out_figures=summary(y, probabilities, HEADLINE_METRICS),
    )
    return Fitted(model, fit, features, rows, scores, probabilities, verdicts)


def reusable_rows(split: Split) -> Ints:
    """The held-out rows whose scores a fit to every row may take as `known`, ascending.

    Each was scored by a fit to half of the corpus or more, which saw none of its duplicates.
    """
    reusable = np.zeros(len(split.y), bool)
    for training, rows in (*split.rotations, (split.training, split.rows("test"))):
        if 2 * len(training) >= len(split.y):
            reusable[rows] = ~np.isin(split.groups[rows], split.groups[training])
    return np.flatnonzero(reusable)


def _scores(head: Head, features: Features, rows: Ints) -> Floats:
    """(len(rows), K), a block at a time: taking rows copies them."""
    blocks = np.array_split(rows, len(rows) // BLOCK_ROWS + 1)
    return np.vstack([head.scores(features.take(block)) for block in blocks])


def _folds(labels: Labels, training: Ints, scored: Ints, seed: int) -> list[Rotation]:
    """Rotations that between them validate each of the `training` rows that is not `scored`."""
    if len(scored) >= min(ENOUGH_SCORED * len(training), ENOUGH_VALIDATED):
        return []
    rest = np.setdiff1d(training, scored)
    groups = labels.groups[rest]
    count = min(ceil(len(rest) / len(training) / LARGEST_FOLD), len(np.unique(groups)))
    folds = assign_folds(labels.y[rest], groups, seed, count)
    return [
        Rotation(training[~np.isin(labels.groups[training], labels.groups[rows])], rows)
        for rows in (rest[folds == fold] for fold in np.unique(folds))
    ]
