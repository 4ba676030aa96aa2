"""Score the held-out rows with our own decision function."""

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.svm.training import TrainedSvc


def run(params: Params) -> None:
    table, split = storage.load(paths.TABLE, Table), storage.load(paths.TABLE_SPLIT, Split)
    svc = storage.load(paths.SVC, TrainedSvc)
    storage.save(paths.SVC_SCORES, svc.held_out_margins(table, split))
