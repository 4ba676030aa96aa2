"""Print the test log loss of `table=file` and of scaled SVCs: `python benchmarks/tables.py`.

Each figure is a mean over five seeds of the split, and every column is scored on the same rows.
"""

import tempfile
from pathlib import Path

import numpy as np
from accuracy import print_row
from sklearn import datasets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tarazu.corpus.numeric import read_numeric_table
from tarazu.corpus.split import split_rows
from tarazu.corpus.table import Table, identify_table
from tarazu.study.config.compose import compose_conf
from tarazu.svm.fitting import fit_table

TABLES = ("breast_cancer", "wine", "digits")
PEERS = ("Calibrated on the validation rows", "Cross-validated on training and validation rows")


def read(name: str) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.csv"
        getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(path, index=False)
        return identify_table(*read_numeric_table(path), source=path.name)


def losses(table: Table, seed: int) -> list[float]:
    settings = compose_conf("table=file", f"seed={seed}")
    split = split_rows(
        table.labels, seed, settings["split"]["validation"], settings["split"]["test"]
    )

    def rows(*subsets: str) -> tuple[np.ndarray, np.ndarray]:
        return table.values[split.rows(*subsets)], split.y[split.rows(*subsets)]

    peer, (X, y) = make_pipeline(StandardScaler(), SVC()), rows("test")
    peers = (
        CalibratedClassifierCV(FrozenEstimator(peer.fit(*rows("train")))).fit(*rows("validation")),
        CalibratedClassifierCV(peer, ensemble=False).fit(*rows("train", "validation")),
    )
    ours, _ = fit_table(table, split, settings)
    return [log_loss(y, model.predict_proba(X)) for model in (ours, *peers)]


def main() -> None:
    print_row("Table", "`table=file`", *PEERS)
    print_row("---", *["---:"] * (1 + len(PEERS)))
    for name in TABLES:
        table = read(name)
        means = np.mean([losses(table, seed) for seed in range(5)], axis=0)
        print_row(name, *(f"{mean:.4f}" for mean in means))


if __name__ == "__main__":
    main()
