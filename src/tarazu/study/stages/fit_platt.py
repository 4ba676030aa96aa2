"""Fit the sigmoid on validation scores, and give every held-out row a probability."""

from functools import partial

import numpy as np

from tarazu import storage
from tarazu.calibration.cross_fit import cross_fit
from tarazu.calibration.platt import fit_platt
from tarazu.corpus.split import VALIDATION, Split
from tarazu.evaluation.held_out import held_out_predictions
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    split = storage.load(paths.TABLE_SPLIT, Split)
    held_out = storage.load(paths.SVC_SCORES, np.ndarray)
    validates = split.sides[split.rows("validation", "test")] == VALIDATION
    scores, rows = held_out[validates], split.rows("validation")
    settings, y = params["platt"], split.y[rows]

    platt, refit = fit_platt(scores, y, **settings), partial(fit_platt, **settings)
    cross_fitted = cross_fit(refit, scores, y, split.groups[rows], params["seed"])
    positive = cross_fitted, platt.predict_proba(held_out[~validates])

    storage.save(paths.PLATT, platt)
    predictions = held_out_predictions(split, *(np.column_stack([1 - p, p]) for p in positive))
    predictions.write(paths.SVM_PREDICTIONS)
