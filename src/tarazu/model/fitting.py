"""The one way to make a model: fit, calibrate on out-of-sample scores, and record those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import fit_calibrator
from tarazu.calibration.cross_fit import assign_folds, cross_fit
from tarazu.corpus.split import Labels, Rotation, rotations_of
from tarazu.evaluation.metrics import HEADLINE_METRICS, summary
from tarazu.model.familiarity import Familiarity, Verdicts, hedged
from tarazu.model.featurizer import Features
from tarazu.model.model import Model
from tarazu.model.training import Fit, train

# Every article's features, with whatever is learnt taken from the given rows alone.
type Featurize = Callable[[Ints], Features]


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
        return self.model.head.scores(self.features.rows[rows])

    def predict_proba(self, rows: Ints) -> Floats:
        """(len(rows), K) the model's own probabilities for some of the corpus."""
        return self.calibrated(self.scores_of(rows), rows)

    def calibrated(self, scores: Floats, rows: Ints) -> Floats:
        """`predict_proba(rows)`, where `scores_of(rows)` is at hand."""
        return hedged(self.model.calibrator.predict_proba(scores), self.verdicts.foreign[rows])


def fit_model(
    recipe: Recipe,
    featurize: Featurize,
    labels: Labels,
    training: Ints,
    rotations: Sequence[Rotation] = (),
) -> Fitted:
    """Fit `recipe` to the `training` rows, and calibrate it on the `rotations`' predictions.

    With no rotations, the training rows themselves are cross-validated: by the estimator where it
    does that while fitting, as `Stack` does, and else in five folds. Fits learn from the corrected
    labels. Calibration and the track record are judged by the original ones.
    """
    size = len(labels.classes)

    def fit_on(rows: Ints) -> tuple[Features, Fit]:
        features, y, groups = featurize(rows), labels.corrected[rows], labels.groups[rows]
        return features, train(recipe.estimator, features.rows[rows], y, groups, size, recipe.tfidf)

    def scores_of(rotation: Rotation) -> Floats:
        if len(present := np.unique(labels.corrected[rotation.training])) < 2:  # nothing to learn
            return np.tile(np.isin(range(size), present) * 1.0, (len(rotation.validation), 1))
        same = np.array_equal(rotation.training, training)
        own_features, own_fit = (features, fit) if same else fit_on(rotation.training)
        return own_fit.head.scores(own_features.rows[rotation.validation])

    features, fit = fit_on(training)
    if rotations or fit.held_out_scores is None:
        rotations = rotations or _five_folds(labels, training, recipe.seed)
        rows = np.concatenate([rotation.validation for rotation in rotations])
        scores = np.vstack([scores_of(rotation) for rotation in rotations])[np.argsort(rows)]
        rows = np.sort(rows)
    else:
        rows, scores = training, fit.held_out_scores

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
    familiarity, verdicts = Familiarity.fit(
        features.documents, labels.y, labels.groups, training, recipe.seed
    )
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


def _five_folds(labels: Labels, training: Ints, seed: int) -> list[Rotation]:
    folds = np.full(len(labels.y), -1)
    folds[training] = assign_folds(labels.y[training], labels.groups[training], seed)
    return rotations_of(folds, folds >= 0)
