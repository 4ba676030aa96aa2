"""A trial's figure, by the stages' own functions and from their cached inputs."""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tarazu import storage
from tarazu.arrays import Floats, Ints
from tarazu.corpus.split import Split
from tarazu.errors import InputError
from tarazu.evaluation.metrics import Metric
from tarazu.evaluation.predictions import as_stored
from tarazu.installed import installed_version
from tarazu.review.studies import NEWS, SVM
from tarazu.review.tuning.settings import TrialSettings
from tarazu.review.tuning.space import Point
from tarazu.study import paths
from tarazu.study.code import Code
from tarazu.study.config import edits
from tarazu.study.metrics import own_metrics
from tarazu.study.params import DEFAULT_INPUT, Params

# From settings to the validation rows' class codes (m,) and probabilities (m, K).
type Validate = Callable[[Params], tuple[Ints, Floats]]


@dataclass(frozen=True)
class Objective:
    """`metric` on the validation rows, as a function of a point.

    Attributes:
        identity: A hash of all else that a figure rests on: data, code, libraries and settings.
    """

    settings: TrialSettings
    validate: Validate
    metric: Metric
    identity: str

    def __call__(self, point: Point) -> float:
        y, probabilities = self.validate(self.settings.at(point))
        if not np.isfinite(probabilities).all():
            raise InputError("its probabilities are not finite.")
        # Reports read probabilities from a file, where rounding makes ties that some metrics see.
        if np.isnan(value := self.metric(y, as_stored(probabilities))):
            raise InputError(f"{self.metric.name} has no value on its predictions.")
        return value


def objective_of(settings: TrialSettings, metric: str | None) -> Objective:
    """Load the cached inputs. `metric` defaults to `selection.metric`."""
    base, name = settings.base, settings.classifier
    if name:
        features = paths.features(base["classifiers"][name].get("_input_", DEFAULT_INPUT))
        inputs = [paths.NEWS_SPLIT, features]
    else:
        inputs = [paths.TABLE_SPLIT, paths.TABLE]
    split = storage.load(inputs[0], Split)
    study, metric = NEWS if name else SVM, metric or base["selection"]["metric"]
    metrics = study.metrics(len(split.classes)) | own_metrics(base)
    if metric not in metrics:
        raise InputError(
            f"{metric} is not a metric of the {study.name} study. Give --metric one of"
            f" {', '.join(metrics)}."
        )
    validate = _member(settings.corners[0], name, split) if name else _svm(split)
    return Objective(settings, validate, metrics[metric], _identity(settings, metric, inputs))


def _svm(split: Split) -> Validate:
    from tarazu.corpus.table import Table
    from tarazu.svm.fitting import fit_table

    table = storage.load(paths.TABLE, Table)

    def validate(params: Params) -> tuple[Ints, Floats]:
        rows = fit_table(table, split, params)[1].on("validation")
        return rows.y, rows.probabilities

    return validate


def _member(params: Params, name: str, split: Split) -> Validate:
    from tarazu.model.fitting import fit_model
    from tarazu.study.members import cached_features, check_size, input_of, recipe_of

    check_size(params, name, split)
    featurize, rotations = cached_features(input_of(params, name)), split.rotations

    def validate(params: Params) -> tuple[Ints, Floats]:
        # Only the test rows need a fit to all training rows, so a rotation's fit stands in for it.
        recipe, training = recipe_of(params, name), rotations[0].training
        fitted = fit_model(recipe, featurize, split, training, rotations)
        return split.y[fitted.rows], fitted.probabilities

    return validate


def _identity(settings: TrialSettings, metric: str, inputs: list[Path]) -> str:
    base, name = settings.base, settings.classifier
    targets = [name and base["classifiers"][name], base.get("metrics", {}).get(metric)]
    # These folders' names hold the versions. Asking importlib for them is far slower.
    libraries = [found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")]
    code = Code().sources([], targets).fingerprint()
    parts = [metric, installed_version(), code, *sorted(libraries)]
    parts += map(edits.digest, [base, *settings.corners])
    parts += map(repr, settings.space.axes)
    for path in inputs:
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
