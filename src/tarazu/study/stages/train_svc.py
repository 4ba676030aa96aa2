"""Train the SVC, and keep scikit-learn's own scores to check ours against."""

from sklearn.svm import SVC

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table
from tarazu.errors import InputError
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.svm.decision import KernelMachine

# Training time grows at least with the square of the rows.
MAX_TRAINING_ROWS = 200_000


def run(params: Params) -> None:
    values, split = storage.load(paths.TABLE, Table).values, storage.load(paths.TABLE_SPLIT, Split)
    training, held_out = split.rows("train"), split.rows("validation", "test")
    if len(training) > MAX_TRAINING_ROWS:
        raise InputError(
            f"table: {len(training):,} training rows are over the SVC's limit of"
            f" {MAX_TRAINING_ROWS:,}. Use a sample of the table."
        )
    try:
        svc = SVC(**params["svc"]).fit(values[training], split.y[training])
    except ValueError as error:  # such as numbers that overflow when squared
        raise InputError(f"table: the SVC cannot be trained. {error}") from error
    storage.save(paths.SVC, KernelMachine.from_svc(svc))
    reference = {"scores": svc.decision_function(values[held_out]), "vectors": len(svc.support_)}
    storage.save(paths.SVC_REFERENCE, reference)
