"""Train the SVC, and keep scikit-learn's own scores to check ours against."""

import sys
from functools import partial

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table
from tarazu.errors import naming
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.svm.training import train_svc


def run(params: Params) -> None:
    table, split = storage.load(paths.TABLE, Table), storage.load(paths.TABLE_SPLIT, Split)
    tell = partial(print, file=sys.stderr)
    with naming(table.source or "table"):
        svc, theirs = train_svc(table, split, params["svc"], params["seed"], tell)
    storage.save(paths.SVC, svc)
    reference = {
        subset: fitted.decision_function(svc.features(table, split.rows(subset)))
        for subset, fitted in theirs.items()
    }
    storage.save(paths.SVC_REFERENCE, reference)
