"""How often a review tells apart two equally good settings that were really trained.

`python benchmarks/trained_verdicts.py [TRIALS]`. Each trial draws a corpus and a split, and runs
two settings that differ only by a random draw through the pipeline's own `fit_model`.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import corpora
import numpy as np
from accuracy import print_row
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import ComplementNB

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.split import Split, split_rows, with_train_share
from tarazu.evaluation.held_out import predictions_of
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import MULTICLASS_METRICS
from tarazu.evaluation.paired import Verdict, compare
from tarazu.evaluation.predictions import Predictions
from tarazu.model.featurizer import Features, Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import default_tokenizer

ROWS = 1000
BAYES = Recipe("bayes", ComplementNB())

type Setting = Callable[[Features, Split, int], Predictions]


def validated(recipe: Recipe, counts: Features, split: Split) -> Predictions:
    fitted = fit_model(recipe, lambda _: counts, split, split.training, split.rotations)
    return predictions_of(split, fitted.rows, fitted.probabilities, "validation")


def by_solver_seed(counts: Features, split: Split, draw: int) -> Predictions:
    solver = SGDClassifier(alpha=1e-3, max_iter=10, tol=None, random_state=draw)
    return validated(Recipe("sgd", solver, tfidf=True), counts, split)


def by_rows(counts: Features, split: Split, draw: int) -> Predictions:
    return validated(BAYES, counts, with_train_share(split, 0.9, draw))


def by_words(counts: Features, split: Split, draw: int) -> Predictions:
    kept = np.random.default_rng(draw).random(counts.rows.shape[1]) < 0.9
    return validated(BAYES, replace(counts, rows=counts.rows[:, kept]), split)


SETTINGS: dict[str, Setting] = {
    "SGD's seed": by_solver_seed,
    "Which tenth of the training rows is left out": by_rows,
    "Which tenth of the words is left out": by_words,
}


def trial(headlines: list[str], names: np.ndarray, seed: int) -> list[list[Verdict]]:
    chosen = np.random.default_rng(seed).choice(len(names), ROWS, replace=False)
    articles = as_articles([headlines[row] for row in chosen])
    order, labels = identify_articles(articles, names[chosen])
    tokens = Featurizer(default_tokenizer()).features(articles.take(order))
    counts = tokens.extracted(*fit_ngrams(tokens.rows, (1, 1), 1, 1, {}))
    split = split_rows(labels, seed, 0.2, 0.2, "auto")
    pairs = (
        match(setting(counts, split, 2 * seed), setting(counts, split, 2 * seed + 1))
        for setting in SETTINGS.values()
    )
    return [[compare(m, pair).verdict for m in MULTICLASS_METRICS.values()] for pair in pairs]


def main(trials: int = 400) -> None:
    texts, labels = corpora.texts("isna")
    headlines = [text.partition("\n")[0] for text in texts]
    verdicts = np.array([trial(headlines, np.array(labels), seed) for seed in range(trials)])
    false = ((verdicts == Verdict.BETTER) | (verdicts == Verdict.WORSE)).mean(axis=0)
    print_row("The settings differ in", *(f"`{name}`" for name in MULTICLASS_METRICS))
    print_row("---", *["---:"] * len(MULTICLASS_METRICS))
    for name, shares in zip(SETTINGS, false, strict=True):
        print_row(name, *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
