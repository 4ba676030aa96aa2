"""The Python interface: reading, fitting and predicting, on small and large inputs."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import corpora
import pandas as pd
import peers
from text import build_tokenizer
from timing import Comparison

import tarazu


def comparisons() -> Iterator[Comparison]:
    warnings.filterwarnings("ignore", "The least populated class")  # the peer's, on AsrIran
    peers.hazm_chain([])
    yield Comparison(
        "`read_corpus`, AsrIran",
        "`pandas.read_json` alone",
        ours=lambda: tarazu.read_corpus(corpora.path("asriran")),
        theirs=lambda: pd.read_json(corpora.path("asriran"), lines=True),
        target=None,
    )
    for name in ("sib200", "asriran", "isna"):
        yield _fitting(name)
    yield from _predicting()


def _fitting(name: str) -> Comparison:
    texts, labels = corpora.texts(name)
    return Comparison(
        f"`NewsClassifier.fit`, {name}",
        "hazm chain, then TF-IDF and a linear SVM",
        ours=lambda: tarazu.NewsClassifier().fit(texts, labels),
        theirs=lambda: peers.tfidf_svm().fit(peers.hazm_chain(texts), labels),
        target=3 if name == "isna" else None,
        repeats=2,
        prepare=build_tokenizer,
    )


def _predicting() -> Iterator[Comparison]:
    texts, labels = corpora.texts("isna")
    fasttext = peers.FastText().fit(peers.hazm_chain(texts[::2]), labels[::2])
    with tempfile.TemporaryDirectory() as folder:
        file, loaded = Path(folder, "model.tarazu"), {}
        tarazu.NewsClassifier().fit(texts[::2], labels[::2]).save(file)
        for work, batch, target in (("ISNA", texts, 5), ("100 articles", texts[1::75], None)):
            yield Comparison(
                f"Batch prediction, {work}, raw text in",
                "hazm chain, then fastText",
                ours=lambda batch=batch: loaded["model"].predict_proba(batch),
                theirs=lambda batch=batch: fasttext.predict_proba(peers.hazm_chain(batch)),
                target=target,
                repeats=2,
                # A model that was just loaded remembers no word of the last turn.
                prepare=lambda: loaded.update(model=tarazu.load(file)),
            )
