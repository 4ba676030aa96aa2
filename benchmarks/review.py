"""`tarazu review`, `tarazu rank` and `tarazu table`, from start to finish."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from clone import Clone, fresh_clone
from scipy.special import softmax
from timing import Comparison

from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json
from tarazu.review.git import commit_of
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

    for seeds, rows in (5, 200), (20, 5000):
        with fresh_clone() as clone:
            count = _keep_repeats(clone, seeds, rows)
            yield Comparison(
                f"`tarazu table`, {seeds} seeds of {count} classifiers, {rows:,} test rows",
                "`dvc exp show`, which tests nothing",
                partial(clone.run, "tarazu", "table"),
                partial(clone.run, "dvc", "exp", "show", "--force"),
                None,
                repeats=2,
            )


def _keep_repeats(clone: Clone, seeds: int, rows: int) -> int:
    """Store simulated runs as DVC stores experiments, and return the number of classifiers."""
    names = list(read_json(clone.path / paths.LEADERBOARD))
    baseline = ""
    for seed in range(seeds):
        clone.edit("params.yaml", "seed: 0", f"seed: {seed}")
        for at, name in enumerate(names):
            _simulated(rows, 17, [seed, at]).write(clone.path / paths.predictions(name))
        clone.commit()
        baseline = baseline or str(commit_of(clone.path, "HEAD"))
        if seed:
            clone.run(
                "git", "update-ref", f"refs/exps/{baseline[:2]}/{baseline[2:]}/s{seed}", "HEAD"
            )
            clone.run("git", "reset", "--hard", baseline)
    return len(names)


def _write_predictions(study: Path, seed: int) -> None:
    winner = read_json(study / paths.NEWS_METRICS)["best"]["name"]
    for path, classes in ((paths.SVM_PREDICTIONS, 2), (paths.predictions(winner), 17)):
        _simulated(ROWS, classes, [seed]).write(study / path)


def _simulated(count: int, classes: int, seed: list[int]) -> Predictions:
    """`count` validation rows, and as many test rows."""
    rows = np.arange(2 * count)
    ids, splits = [f"{row:016x}" for row in rows], np.where(rows < count, "validation", "test")
    y, noise = rows % classes, np.random.default_rng(seed).normal(size=(len(rows), classes))
    probabilities = softmax(2 * (2 * np.eye(classes)[y] + noise), axis=1)
    names = tuple(map(str, range(classes)))
    return Predictions(np.array(ids), rows, splits, y, probabilities, names)
