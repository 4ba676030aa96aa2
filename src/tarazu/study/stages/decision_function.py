"""Score the held-out rows with our own decision function."""

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.svm.decision import KernelMachine


def run(params: Params) -> None:
    values, split = storage.load(paths.TABLE, Table).values, storage.load(paths.TABLE_SPLIT, Split)
    machine = storage.load(paths.SVC, KernelMachine)
    scores = machine.decision_function(values[split.rows("validation", "test")])
    storage.save(paths.SVC_SCORES, scores)
