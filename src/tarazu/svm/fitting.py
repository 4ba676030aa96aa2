"""From a table and its split to a calibrated model. The study's stages run these steps singly."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.cross_fit import cross_fit
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table
from tarazu.evaluation.held_out import held_out_predictions
from tarazu.evaluation.metrics import HEADLINE_METRICS, summary
from tarazu.evaluation.predictions import Predictions
from tarazu.svm.model import TableModel
from tarazu.svm.probabilities import Coupling, fit_coupling
from tarazu.svm.training import TrainedSvc, train_svc


def fit_table(
    table: Table, split: Split, settings: Mapping[str, Any]
) -> tuple[TableModel, Predictions]:
    """Return the model, and its out-of-sample predictions of the validation and test rows.

    `settings` has the keys "svc", "platt" and "seed" of params.yaml.
    """
    svc, _ = train_svc(table, split, settings["svc"], settings["seed"])
    margins = svc.held_out_margins(table, split)
    return calibrate(svc, margins, split, settings["platt"], settings["seed"])


def calibrate(
    svc: TrainedSvc,
    margins: Mapping[str, Floats],
    split: Split,
    platt: Mapping[str, Any],
    seed: int,
) -> tuple[TableModel, Predictions]:
    """Fit to the validation `margins`, with `fit_platt`'s settings. Returns as `fit_table` does."""

    def fit(scores: Floats, y: Ints) -> Coupling:
        if svc.out_of_fold:
            scores, y = map(np.concatenate, zip(svc.out_of_fold, (scores, y), strict=True))
        return fit_coupling(scores, y, "matrix", **platt)

    rows = split.rows("validation")
    scores, y = margins["validation"], split.y[rows]
    coupling, validation = fit(scores, y), cross_fit(fit, scores, y, split.groups[rows], seed)
    model = TableModel(
        preprocessor=svc.preprocessor,
        machine=svc.machines["test"],
        coupling=coupling,
        classes=split.classes,
        track_record=TrackRecord.from_held_out(validation, y),
        searched=svc.searched,
        trained_on=svc.trained_on,
        fingerprints=svc.fingerprints,
        scheme=split.scheme,
        held_out_figures=summary(y, validation, HEADLINE_METRICS),
    )
    return model, held_out_predictions(split, validation, coupling.predict_proba(margins["test"]))
