"""Print our models' scores beside their peers': `python benchmarks/accuracy.py [CORPUS ...]`.

Every model gets the same raw strings and the same 80/20 splits. Seconds cover preprocessing.
fastText joins where the `bench` extra is installed.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from time import perf_counter
from typing import Any

import corpora
import numpy as np
import peers
from sklearn.metrics import f1_score

import tarazu

# Name -> how to make the model, and whether it reads the hazm chain's output.
MODELS: dict[str, tuple[Callable[[], Any], bool]] = {
    "original study": (peers.original_study, True),
    "TF-IDF, SVM": (peers.tfidf_svm, False),
    "hazm, TF-IDF, SVM": (peers.tfidf_svm, True),
    **({"fastText": (peers.FastText, False)} if find_spec("fasttext") else {}),
    "tarazu": (tarazu.NewsClassifier, False),
}
WITH_ENCODERS = {
    "frozen encoder": (peers.FrozenEncoder, False),
    "tarazu, encoder": (partial(tarazu.NewsClassifier, encoder="default"), False),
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


def few_of_each(rows: np.ndarray, y: np.ndarray, shots: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.permutation(rows[y[rows] == c])[:shots] for c in range(y.max() + 1)])


def score_corpus(corpus: str, names: list[str], n_splits: int, shots: int | None) -> None:
    texts, labels = map(partial(np.array, dtype=object), corpora.texts(corpus))
    y = np.unique(labels, return_inverse=True)[1]
    for name in names:
        (make, after_chain), figures = (MODELS | WITH_ENCODERS)[name], []
        inputs, chain_seconds = texts, 0.0
        if after_chain:
            inputs, chain_seconds = chained(corpus)
        for seed, (train, test) in enumerate(splits(y, range(n_splits))):
            train = few_of_each(train, y, shots, seed) if shots else train
            start = perf_counter()
            model = make().fit(inputs[train].tolist(), labels[train].astype(str))
            fitted = perf_counter()
            probabilities = model.predict_proba(inputs[test].tolist())
            seconds = np.diff([start, fitted, perf_counter()])
            seconds += chain_seconds * np.array([len(train), len(test)]) / len(y)
            figures.append([*measure(y[test], probabilities), *seconds])
        means = np.mean(figures, axis=0)
        print_row(corpus, name, *(f"{m:.3f}" for m in means[:3]), *(f"{m:.3g}" for m in means[3:]))


@cache
def chained(corpus: str) -> tuple[np.ndarray, float]:
    """The corpus after the hazm chain, and the seconds that took."""
    peers.hazm_chain([])
    start = perf_counter()
    return np.array(peers.hazm_chain(corpora.texts(corpus)[0]), object), perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(corpora.PLACES))
    parser.add_argument("--model", action="append", choices=MODELS | WITH_ENCODERS)
    parser.add_argument("--encoders", action="store_true", help="the models that need PyTorch")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--shots", type=int, help="training rows to keep of each class")
    arguments = parser.parse_args()
    names = arguments.model or list(WITH_ENCODERS if arguments.encoders else MODELS)
    tarazu.tokenize([])  # reading hazm's dictionary, like an import, is not timed
    print_row("Corpus", "Model", "Accuracy", "Macro-F1", "Log loss", "Train, s", "Predict, s")
    print_row("---", "---", *["---:"] * 5)
    for corpus in arguments.corpora:
        score_corpus(corpus, names, arguments.splits, arguments.shots)


if __name__ == "__main__":
    main()
