"""Calibrate the SVC, give every held-out row its probabilities, and save the whole model."""

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.study.predictions import save_predictions
from tarazu.svm.fitting import calibrate
from tarazu.svm.training import TrainedSvc


def run(params: Params) -> None:
    svc, margins = storage.load(paths.SVC, TrainedSvc), storage.load(paths.SVC_SCORES, dict)
    split = storage.load(paths.TABLE_SPLIT, Split)
    model, predictions = calibrate(svc, margins, split, params["platt"], params["seed"])
    model.save(paths.SVM_MODEL)
    save_predictions(predictions, paths.SVM_PREDICTIONS)
