"""`tarazu review` from start to finish, with 20,000 validation rows in each study."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.special import softmax
from timing import Comparison

from tarazu.evaluation.predictions import Predictions
from tarazu.runtime.files import read_json
from tarazu.study import paths

ROWS = 20_000
REPOSITORY = Path(__file__).parents[1]


def comparisons() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder)

        def run(*command: str) -> None:
            subprocess.run(command, cwd=study, check=True, capture_output=True)

        # The real dvc.lock and sources, so that looking for stale reports costs what it does.
        for name in ("src", "conf", "reports"):
            shutil.copytree(REPOSITORY / name, study / name)
        for name in ("dvc.yaml", "dvc.lock", "params.yaml", ".dvcignore", ".gitignore"):
            shutil.copy(REPOSITORY / name, study)
        _write_predictions(study, seed=1)
        run("git", "init")
        run("git", "add", "--all")
        run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "Base")
        _write_predictions(study, seed=2)
        yield Comparison(
            f"`tarazu review`, {ROWS:,} validation rows in each study",
            '`python -c "import sklearn.svm"`',
            lambda: run(sys.executable, "-m", "tarazu", "review"),
            lambda: run(sys.executable, "-c", "import sklearn.svm"),
            target=3,
            budget=True,
        )


def _write_predictions(study: Path, seed: int) -> None:
    winner = read_json(study / paths.NEWS_METRICS)["best"]["name"]
    rows = np.arange(2 * ROWS)
    ids, splits = [f"{row:016x}" for row in rows], np.where(rows < ROWS, "validation", "test")
    for path, classes in ((paths.SVM_PREDICTIONS, 2), (paths.predictions(winner), 17)):
        y, noise = rows % classes, np.random.default_rng(seed).normal(size=(len(rows), classes))
        probabilities = softmax(2 * (2 * np.eye(classes)[y] + noise), axis=1)
        names = tuple(map(str, range(classes)))
        Predictions(np.array(ids), rows, splits, y, probabilities, names).write(study / path)
