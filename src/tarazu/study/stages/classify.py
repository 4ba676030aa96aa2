"""Fit one member of the sweep in each rotation and on all its training rows, and save it."""

from dataclasses import replace
from typing import Any

import numpy as np

from tarazu import storage
from tarazu.calibration.softmax import softmax
from tarazu.corpus.split import Split
from tarazu.errors import naming
from tarazu.evaluation.curves import reliability
from tarazu.evaluation.held_out import held_out_predictions, predictions_of
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import MULTICLASS_METRICS, log_loss, summary
from tarazu.evaluation.paired import compare
from tarazu.files import write_json
from tarazu.model.familiarity import hedged
from tarazu.model.fitting import Fitted, fit_model
from tarazu.study import paths
from tarazu.study.members import cached_features, check_size, input_of, recipe_of
from tarazu.study.params import Params


def run(params: Params, name: str) -> None:
    key, split = f"classifiers.{name}", storage.load(paths.NEWS_SPLIT, Split)
    check_size(params, name, split)
    recipe, featurize = recipe_of(params, name), cached_features(input_of(params, name))
    with naming(key):
        member = fit_model(recipe, featurize, split, split.training, split.rotations)
        test_scores = member.scores_of(split.rows("test"))
        test = member.calibrated(test_scores, split.rows("test"))

    held_out_predictions(split, member.probabilities, test).write(paths.predictions(name))
    # `select` fits the winner again, and must rerun even where new code gave this very member.
    code = {"code": (paths.CODE / f"classify@{name}").read_text()}
    write_json(paths.fit_record(name), _record(member, split, softmax(test_scores)) | code)
    if member.fit.saveable:
        member.model.save(paths.model(name))


def _record(member: Fitted, split: Split, uncalibrated_test: Any) -> dict[str, Any]:
    """What reports need beyond the held-out predictions."""
    training, test = split.training, split.rows("test")
    raw = hedged(softmax(member.scores), member.verdicts.foreign[member.rows])
    before = predictions_of(split, member.rows, raw, "validation")
    after = replace(before, probabilities=member.probabilities)
    uncalibrated_test = hedged(uncalibrated_test, member.verdicts.foreign[test])
    uncalibrated = {
        "validation": summary(before.y, before.probabilities, MULTICLASS_METRICS),
        "test": summary(split.y[test], uncalibrated_test, MULTICLASS_METRICS),
    }
    curve = reliability(before.y, before.probabilities)
    return {
        "saveable": member.fit.saveable,
        "converged": member.fit.converged,
        "train": summary(split.y[training], member.predict_proba(training), MULTICLASS_METRICS),
        "uncalibrated": uncalibrated,
        "uncalibrated_reliability": np.round(curve, 4).tolist(),
        "calibration_verdict": compare(log_loss, match(before, after)).verdict,
        "loss_curve": member.fit.loss_curve,
        "test_fields": member.features.filled[test].tolist(),
        "test_unfamiliar": np.flatnonzero(member.verdicts.unfamiliar[test]).tolist(),
    }
