"""Train, calibrate and save one member of the sweep, and predict the held-out rows."""

from typing import Any

import numpy as np

from tarazu import storage
from tarazu.arrays import Floats
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import Calibrator, calibration_for, fit_calibrator
from tarazu.calibration.cross_fit import cross_fit
from tarazu.corpus.split import SIDES, Split
from tarazu.errors import InputError, naming
from tarazu.evaluation.curves import reliability
from tarazu.evaluation.held_out import held_out_predictions
from tarazu.evaluation.metrics import MULTICLASS_METRICS, summary
from tarazu.files import write_json
from tarazu.model.featurizer import Features
from tarazu.model.model import Model
from tarazu.model.training import Fit, train
from tarazu.study import paths
from tarazu.study.params import DEFAULT_INPUT, Params
from tarazu.study.targets import build, seeded


def run(params: Params, name: str) -> None:
    key, entry, seed = f"classifiers.{name}", params["classifiers"][name], params["seed"]
    split, reads = storage.load(paths.NEWS_SPLIT, Split), entry.get("_input_", DEFAULT_INPUT)
    training, validation = split.rows("train"), split.rows("validation")
    if len(training) > (entry.get("_max_rows_") or len(training)):
        raise InputError(
            f"{key}: {len(training):,} training rows are over its limit of {entry['_max_rows_']:,},"
            f" past which it is very slow. Use sweep=large, or raise {key}._max_rows_."
        )
    features, estimator = storage.load(paths.features(reads), Features), build(key, entry)

    calibrate = calibration_for(estimator, params["calibration"]["method"])
    y, groups = split.y, split.groups
    with naming(key):
        rows, tfidf = features.rows[training], entry.get("_tfidf_", False)
        fit = train(seeded(estimator, seed), rows, y[training], groups[training], tfidf)
        scores = {side: fit.head.scores(features.rows[split.rows(side)]) for side in SIDES}
        held_out = scores["validation"], y[validation]
        calibrator = calibrate(*held_out)
        cross_fitted = cross_fit(calibrate, *held_out, groups[validation], seed)

    test = calibrator.predict_proba(scores["test"])
    held_out_predictions(split, cross_fitted, test).write(paths.predictions(name))
    write_json(paths.fit_record(name), _record(fit, calibrator, scores, split))
    if fit.saveable:
        corpus, text = paths.corpus_name(params["corpus"]["path"]), params["corpus"]["text"] or ()
        Model(
            featurizer=features.featurizer,
            head=fit.head,
            calibrator=calibrator,
            classes=split.classes,
            track_record=TrackRecord.from_held_out(cross_fitted, y[validation], groups[validation]),
            name=name,
            trained_on=f"{len(training):,} articles of {corpus}",
            text_columns=(text,) if isinstance(text, str) else tuple(text),
        ).save(paths.model(name))


def _record(fit: Fit, calibrator: Calibrator, scores: dict[str, Floats], split: Split) -> Any:
    """What reports need beyond the held-out predictions."""
    y = {side: split.y[split.rows(side)] for side in SIDES}
    softmax = fit_calibrator("none", scores["validation"], y["validation"])
    raw = {side: softmax.predict_proba(scores[side]) for side in ("validation", "test")}
    return {
        "saveable": fit.saveable,
        "converged": fit.converged,
        "train": summary(y["train"], calibrator.predict_proba(scores["train"]), MULTICLASS_METRICS),
        "uncalibrated": {side: summary(y[side], raw[side], MULTICLASS_METRICS) for side in raw},
        "uncalibrated_reliability": np.round(reliability(y["test"], raw["test"]), 4).tolist(),
        "loss_curve": fit.loss_curve,
    }
