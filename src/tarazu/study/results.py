"""What a member of the sweep leaves behind: its model, predictions, scores and record."""

import shutil
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import numpy as np

from tarazu import storage
from tarazu.arrays import Floats, Ints
from tarazu.calibration.softmax import softmax
from tarazu.corpus.split import Split
from tarazu.evaluation.curves import reliability
from tarazu.evaluation.held_out import held_out_predictions, predictions_of
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import MULTICLASS_METRICS, log_loss, summary
from tarazu.evaluation.paired import compare
from tarazu.files import write_json
from tarazu.model.familiarity import Verdicts, hedged
from tarazu.model.featurizer import Features
from tarazu.model.fitting import Fitted, HeldOut, reusable_rows
from tarazu.model.model import Model
from tarazu.model.training import Fit
from tarazu.study import paths
from tarazu.study.params import Params, is_ensemble
from tarazu.study.predictions import save_predictions
from tarazu.study.targets import BUILT_IN_INPUTS


@dataclass(frozen=True)
class _Scored(Fitted):
    """A member whose `features.rows` are its own scores (n, K) of the training and test rows."""

    def scores_of(self, rows: Ints) -> Floats:
        return self.features.rows[rows]


def scored(member: Fitted, split: Split) -> Fitted:
    """`member`, with its scores of the training and test rows computed once and kept."""
    scores = np.zeros((len(split.y), len(split.classes)))
    for rows in split.training, split.rows("test"):
        scores[rows] = member.scores_of(rows)
    return _Scored(**vars(replace(member, features=replace(member.features, rows=scores))))


def save_results(name: str, member: Fitted, split: Split, **facts: Any) -> None:
    """Write the predictions, the model, and `facts` with what else the reports need."""
    test = member.predict_proba(split.rows("test"))
    held_out = held_out_predictions(split, member.probabilities, test)
    save_predictions(held_out, paths.predictions(name))
    write_json(paths.fit_record(name), _record(member, split) | facts)
    if member.fit.saveable:
        member.model.save(paths.model(name))


def save_scores(name: str, member: Fitted) -> None:
    """Write what `load_member` needs of a `scored` member, once its results are saved."""
    # An ensemble holds the model, so it must rerun even where a new one gives the same scores.
    model = paths.model(name)
    saved = {
        "model": model.exists() and sha256(model.read_bytes()).hexdigest(),
        "converged": member.fit.converged,
        "own": member.features.rows,
        "filled": member.features.filled,
        "held_out": (member.rows, member.scores, member.probabilities),
        "verdicts": member.verdicts,
    }
    storage.save(paths.scores(name), saved)


def load_member(name: str) -> Fitted:
    """A saveable member as its stage fitted it, which needs no features to score the corpus."""
    model, saved = storage.load(paths.model(name), Model), storage.load(paths.scores(name), dict)
    fit = Fit(model.head, True, saved["converged"], loss_curve=[], held_out_scores=None)
    features = Features(model.featurizer, saved["own"], saved["filled"])
    rows, scores, probabilities = saved["held_out"]
    return _Scored(model, fit, features, rows, scores, probabilities, Verdicts(*saved["verdicts"]))


def known_scores(name: str, split: Split) -> HeldOut:
    """Those of a member's held-out scores that can calibrate its fit to every row."""
    saved = storage.load(paths.scores(name), dict)
    scores, (validated, validation_scores, _) = saved["own"].copy(), saved["held_out"]
    scores[validated] = validation_scores
    return HeldOut(rows := reusable_rows(split), scores[rows])


def remove_leftovers(params: Params) -> None:
    """DVC hashes these folders whole, and keeps the outputs of whatever left the sweep."""
    names = params["classifiers"]
    for folder, kept in (
        (paths.NEWS_PREDICTIONS, names),
        (paths.SCORES, [name for name in names if not is_ensemble(names[name])]),
        (paths.FEATURES, [*BUILT_IN_INPUTS, "fields", *params["features"]]),
    ):
        for file in folder.glob("*"):
            if file.suffix in (".csv", ".safetensors") and file.stem not in kept:
                file.unlink()
    for folder in paths.CLASSIFIERS.iterdir():
        if folder.name not in names and paths.fit_record(folder.name).exists():
            shutil.rmtree(folder)


def _record(member: Fitted, split: Split) -> dict[str, Any]:
    """What reports need beyond the held-out predictions."""
    training, test = split.training, split.rows("test")
    raw = hedged(softmax(member.scores), member.verdicts.foreign[member.rows])
    before = predictions_of(split, member.rows, raw, "validation")
    after = replace(before, probabilities=member.probabilities)
    uncalibrated_test = hedged(softmax(member.scores_of(test)), member.verdicts.foreign[test])
    uncalibrated = {
        "validation": before.summary(MULTICLASS_METRICS),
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
