"""The Python interface beside the fastest peers, which skip hazm. No text is timed twice."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import pandas as pd
import peers
from timing import Comparison

import tarazu

TRAINING_ROWS = 4000


def comparisons() -> Iterator[Comparison]:
    warnings.filterwarnings("ignore", "The least populated class")  # the peer's, on AsrIran
    yield Comparison(
        "`read_corpus`, AsrIran",
        "`pandas.read_json` alone",
        ours=lambda: tarazu.read_corpus(corpora.path("asriran")),
        theirs=lambda: pd.read_json(corpora.path("asriran"), lines=True),
        target=None,
    )
    order = np.random.default_rng(0).permutation(len(corpora.texts("isna")[0]))
    texts, labels = (np.array(column, object)[order].tolist() for column in corpora.texts("isna"))
    training = texts[:TRAINING_ROWS], labels[:TRAINING_ROWS]
    yield _fitting("SIB-200", *corpora.texts("sib200"))
    yield _fitting("AsrIran", *corpora.texts("asriran"))
    yield _fitting(f"{TRAINING_ROWS:,} ISNA articles", *training, target=1)

    with tempfile.TemporaryDirectory() as folder:
        tarazu.NewsClassifier().fit(*training).save(file := Path(folder, "model.tarazu"))
        model = tarazu.load(file)
    unseen, fasttext = texts[TRAINING_ROWS:], peers.FastText().fit(*training)
    svm = peers.tfidf_svm().fit(*training)
    yield _predicting("100 unseen articles", model, "fastText", fasttext, unseen, 100, None)
    yield _predicting("1,000 unseen articles", model, "fastText", fasttext, unseen, 1000, 1)
    yield _predicting("one unseen article", model, "TF-IDF, SVM", svm, unseen, 1, 0.5)


def _fitting(name: str, texts: list[str], labels: list[str], target: Any = None) -> Comparison:
    return Comparison(
        f"`NewsClassifier.fit`, {name}",
        "TF-IDF, SVM",
        ours=lambda: tarazu.NewsClassifier().fit(texts, labels),
        theirs=lambda: peers.tfidf_svm().fit(texts, labels),
        target=target,
        repeats=5,
    )


def _predicting(
    work: str, model: Any, name: str, peer: Any, texts: list[str], size: int, target: float | None
) -> Comparison:
    """Each turn takes the next texts: one batch of `size`, or 200 single articles."""
    calls = 200 if size == 1 else 1

    def turns(predictor: Any) -> Any:
        batches = (texts[start : start + size] for start in range(0, len(texts), size))
        return lambda: [predictor.predict_proba(next(batches)) for _ in range(calls)]

    times = f", {calls} times" * (calls > 1)
    return Comparison(f"Predicting {work}{times}", name, turns(model), turns(peer), target)
