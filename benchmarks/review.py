"""`tarazu review` and `tarazu rank`, from start to finish."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from clone import fresh_clone
from scipy.special import softmax
from timing import Comparison

from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json
from tarazu.study import paths

ROWS = 20_000


def comparisons() -> Iterator[Comparison]:
    with fresh_clone() as clone:
        for value in (0.1, 1, 10, 1000):
            clone.run("dvc", "exp", "run", "report_svm", "-S", f"svc.C={value}")
        yield clone.budget("`tarazu review`, the default study", ("tarazu", "review"), None)
        yield clone.budget("`tarazu rank`, four experiments", ("tarazu", "rank"), None)

    with fresh_clone() as clone:
        _write_predictions(clone.path, seed=1)
        clone.commit()
        _write_predictions(clone.path, seed=2)
        work = f"`tarazu review`, {ROWS:,} validation rows in each study"
        yield clone.budget(work, ("tarazu", "review"), 3)


def _write_predictions(study: Path, seed: int) -> None:
    winner = read_json(study / paths.NEWS_METRICS)["best"]["name"]
    rows = np.arange(2 * ROWS)
    ids, splits = [f"{row:016x}" for row in rows], np.where(rows < ROWS, "validation", "test")
    for path, classes in ((paths.SVM_PREDICTIONS, 2), (paths.predictions(winner), 17)):
        y, noise = rows % classes, np.random.default_rng(seed).normal(size=(len(rows), classes))
        probabilities = softmax(2 * (2 * np.eye(classes)[y] + noise), axis=1)
        names = tuple(map(str, range(classes)))
        Predictions(np.array(ids), rows, splits, y, probabilities, names).write(study / path)
