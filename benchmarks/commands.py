"""The command line, from start to finish."""

import json
from collections.abc import Iterator

import corpora
import numpy as np
from clone import Clone, fresh_clone
from timing import Comparison

import tarazu
from tarazu.evaluation.predictions import Predictions
from tarazu.study import paths

REVIEWED_ROWS = 20_000


def comparisons() -> Iterator[Comparison]:
    with fresh_clone() as clone:
        yield clone.budget("`tarazu --help`", ("tarazu", "--help"), None)
        _write_large_run(clone, seed=0)
        clone.commit()
        _write_large_run(clone, seed=1)
        yield clone.budget("`tarazu review`, 20,000 rows in each study", ("tarazu", "review"), 3)

        texts, labels = corpora.texts("isna")
        tarazu.NewsClassifier().fit(texts, labels).save(clone.path / "isna.tarazu")
        predict = "tarazu", "predict", "--model", "isna.tarazu"
        (clone.path / "one.jsonl").write_text(json.dumps({"text": texts[0]}))
        yield clone.budget("`tarazu predict`, one article", (*predict, "one.jsonl"), 2)
        explain = *predict, "--explain", "one.jsonl"
        yield clone.budget("`tarazu predict --explain`, one article", explain, None)
        folder = *predict, corpora.path("isna")
        yield clone.budget("`tarazu predict`, ISNA's 7,500 files", folder, None, repeats=2)


def _write_large_run(clone: Clone, seed: int) -> None:
    winner = json.loads((clone.path / paths.NEWS_METRICS).read_text())["best"]["name"]
    rows, rng = np.arange(REVIEWED_ROWS), np.random.default_rng(seed)
    for file, size in ((paths.SVM_PREDICTIONS, 2), (paths.predictions(winner), 17)):
        weights = np.exp(3 * np.eye(size)[rows % size] + rng.normal(size=(len(rows), size)))
        Predictions(
            ids=np.array([f"{row:016x}" for row in rows]),
            groups=rows,
            splits=np.full(len(rows), "validation"),
            y=rows % size,
            probabilities=weights / weights.sum(axis=1, keepdims=True),
            classes=tuple(f"class {code}" for code in range(size)),
        ).write(clone.path / file)
