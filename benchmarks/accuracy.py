"""Print the default model's scores beside its peers': `python benchmarks/accuracy.py [CORPUS ...]`.

Every model gets the same raw strings and the same five 80/20 splits. Seconds cover preprocessing,
fitting and predicting. fastText joins where the `bench` extra is installed.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from time import perf_counter
from typing import Any

import corpora
import numpy as np
import peers
from sklearn.metrics import f1_score

import tarazu

SEEDS = range(5)
# Name -> how to make the model, and whether it reads the hazm chain's output.
MODELS: dict[str, tuple[Callable[[], Any], bool]] = {
    "original study": (peers.original_study, True),
    "TF-IDF, SVM": (peers.tfidf_svm, False),
    "hazm, TF-IDF, SVM": (peers.tfidf_svm, True),
    **({"hazm, fastText": (peers.FastText, True)} if find_spec("fasttext") else {}),
    "tarazu": (tarazu.NewsClassifier, False),
}


def splits(y: np.ndarray, seeds: Iterable[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows. Each shuffled class gives every fifth row to the test."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        shuffled = [rng.permutation(np.flatnonzero(y == code)) for code in range(y.max() + 1)]
        test = np.sort(np.concatenate([rows[4::5] for rows in shuffled]))
        yield np.setdiff1d(np.arange(len(y)), test), test


def measure(y: np.ndarray, probabilities: np.ndarray) -> tuple[float, float, float]:
    """Accuracy, macro-F1 over the classes that have test rows, and log loss."""
    predicted = probabilities.argmax(axis=1)
    macro_f1 = f1_score(y, predicted, labels=np.unique(y), average="macro", zero_division=0)
    of_truth = probabilities[np.arange(len(y)), y].clip(min=1e-15)
    return (predicted == y).mean(), macro_f1, -np.log(of_truth).mean()


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def score_corpus(corpus: str, names: list[str]) -> None:
    texts, labels = corpora.texts(corpus)
    y = np.unique(labels, return_inverse=True)[1]
    chained, chain_seconds = texts, 0.0
    if any(MODELS[name][1] for name in names):
        peers.hazm_chain([])
        start = perf_counter()
        chained = peers.hazm_chain(texts)
        chain_seconds = perf_counter() - start
    for name in names:
        make, after_chain = MODELS[name]
        inputs, figures = np.array(chained if after_chain else texts, object), []
        for train, test in splits(y, SEEDS):
            start = perf_counter()
            model = make().fit(inputs[train].tolist(), y[train])
            probabilities = model.predict_proba(inputs[test].tolist())
            seconds = perf_counter() - start + after_chain * chain_seconds
            figures.append([*measure(y[test], probabilities), seconds])
        *scores, seconds = np.mean(figures, axis=0)
        print_row(corpus, name, *(f"{score:.3f}" for score in scores), f"{seconds:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(corpora.PLACES))
    parser.add_argument("--no-peers", action="store_true", help="score tarazu alone")
    arguments = parser.parse_args()
    print_row("Corpus", "Model", "Accuracy", "Macro-F1", "Log loss", "Seconds")
    print_row("---", "---", *["---:"] * 4)
    for corpus in arguments.corpora:
        score_corpus(corpus, ["tarazu"] if arguments.no_peers else list(MODELS))


if __name__ == "__main__":
    main()
