"""Fit the sigmoid on validation scores, and give every held-out row a probability."""

from functools import partial

import numpy as np

from tarazu.calibration.cross_fit import assign_folds
from tarazu.corpus.split import VALIDATION, Split
from tarazu.evaluation.held_out import held_out_predictions
from tarazu.runtime import storage
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.svm.platt import fit_platt


def run(params: Params) -> None:
    split = storage.load(paths.TABLE_SPLIT, Split)
    held_out = storage.load(paths.SVC_SCORES, np.ndarray)
    validates = split.sides[split.rows("validation", "test")] == VALIDATION
    scores, rows = held_out[validates], split.rows("validation")
    fit, y = partial(fit_platt, **params["platt"]), split.y[rows]

    platt = fit(scores, y)
    folds, cross_fitted = assign_folds(y, split.groups[rows], params["seed"]), np.empty(len(y))
    for fold in np.unique(folds):
        inside = folds == fold
        cross_fitted[inside] = fit(scores[~inside], y[~inside]).predict_proba(scores[inside])
    positive = cross_fitted, platt.predict_proba(held_out[~validates])

    storage.save(paths.PLATT, platt)
    predictions = held_out_predictions(split, *(np.column_stack([1 - p, p]) for p in positive))
    predictions.write(paths.SVM_PREDICTIONS)
