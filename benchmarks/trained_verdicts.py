"""How often a review is wrong about two settings that were really trained.

`python benchmarks/trained_verdicts.py [TRIALS]`. Each trial draws a corpus and a split, and runs
two settings that differ only by a random draw through the pipeline's own `fit_model`. The settings
are equally good, but the two models need not be: the rest of ISNA says how they truly differ.
Those very models score the test rows, while the rotations' fits score the validation rows.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import corpora
import numpy as np
import pyarrow as pa
from accuracy import print_row
from scipy.sparse import vstack
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import ComplementNB

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.split import Split, split_rows, with_train_share
from tarazu.evaluation.held_out import predictions_of
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import MULTICLASS_METRICS
from tarazu.evaluation.paired import Verdict, compare
from tarazu.model.featurizer import Features, Featurizer
from tarazu.model.fitting import Fitted, Recipe, fit_model
from tarazu.text.documents import Documents
from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import default_tokenizer

ROWS = 1000
BAYES = Recipe("bayes", ComplementNB())
SHARES = (
    "Verdicts",
    "Verdicts against the truth",
    "Validation intervals that miss the truth",
    "Test intervals that miss the truth",
)

type Setting = Callable[[Features, Split, int], Fitted]


@dataclass(frozen=True)
class Headlines:
    """All of ISNA's. `groups` (n,) is -1 for one with no word."""

    articles: pa.Table
    documents: Documents
    names: np.ndarray
    groups: np.ndarray


def fitted(recipe: Recipe, counts: Features, split: Split) -> Fitted:
    return fit_model(recipe, lambda _: counts, split, split.training, split.rotations)


def by_solver_seed(counts: Features, split: Split, draw: int) -> Fitted:
    solver = SGDClassifier(alpha=1e-3, max_iter=10, tol=None, random_state=draw)
    return fitted(Recipe("sgd", solver, tfidf=True), counts, split)


def by_rows(counts: Features, split: Split, draw: int) -> Fitted:
    return fitted(BAYES, counts, with_train_share(split, 0.9, draw))


def by_words(counts: Features, split: Split, draw: int) -> Fitted:
    kept = np.random.default_rng(draw).random(counts.rows.shape[1]) < 0.9
    return fitted(BAYES, replace(counts, rows=counts.rows[:, kept]), split)


SETTINGS: dict[str, Setting] = {
    "SGD's seed": by_solver_seed,
    "Which tenth of the training rows is left out": by_rows,
    "Which tenth of the words is left out": by_words,
}


def read_headlines() -> Headlines:
    texts, labels = corpora.texts("isna")
    articles, names = as_articles([text.partition("\n")[0] for text in texts]), np.array(labels)
    order, identified = identify_articles(articles, names)
    groups = np.full(len(names), -1)
    groups[order] = identified.groups
    return Headlines(articles, Featurizer(default_tokenizer()).documents(articles), names, groups)


def trial(isna: Headlines, seed: int) -> np.ndarray:
    """(settings, metrics, SHARES) whether each happened."""
    chosen = np.random.default_rng(seed).choice(len(isna.names), ROWS, replace=False)
    order, labels = identify_articles(isna.articles.take(chosen), isna.names[chosen])
    tokens = Featurizer(default_tokenizer()).features(isna.articles.take(chosen[order]))
    counter, seen = fit_ngrams(tokens.rows, (1, 1), 1, 1, {})
    unseen = np.isin(isna.names, labels.classes) & ~np.isin(isna.groups, [-1, *isna.groups[chosen]])
    # The unseen rows come after the split's, so that no fit reads them.
    counts = tokens.extracted(counter, vstack([seen, counter.transform(isna.documents)[unseen]]))
    rest = np.arange(len(order), counts.rows.shape[0])
    y = np.searchsorted(labels.classes, isna.names[unseen])
    split = split_rows(labels, seed, 0.2, 0.2, "auto")

    outcomes, test = [], split.rows("test")
    for setting in SETTINGS.values():
        sides = [setting(counts, split, draw) for draw in (2 * seed, 2 * seed + 1)]
        pair = match(*(predictions_of(split, s.rows, s.probabilities, "validation") for s in sides))
        tested = match(*(predictions_of(split, test, s.predict_proba(test), "test") for s in sides))
        base, head = (s.model.calibrator.predict_proba(s.scores_of(rest)) for s in sides)
        for metric in MULTICLASS_METRICS.values():
            change, truth = compare(metric, pair), metric(y, head) - metric(y, base)
            claimed = change.verdict in (Verdict.BETTER, Verdict.WORSE)
            wrong = claimed and change.low * truth <= 0
            missed = (not c.low <= truth <= c.high for c in (change, compare(metric, tested)))
            outcomes.append([claimed, wrong, *missed])
    return np.reshape(outcomes, (len(SETTINGS), -1, len(SHARES)))


def main(trials: int = 400) -> None:
    isna = read_headlines()
    shares = np.mean([trial(isna, seed) for seed in range(trials)], axis=0)
    print_row("The settings differ in", "Share of trials", *(f"`{m}`" for m in MULTICLASS_METRICS))
    print_row("---", "---", *["---:"] * len(MULTICLASS_METRICS))
    for name, of_setting in zip(SETTINGS, shares, strict=True):
        for title, kind, row in zip((name, "", "", ""), SHARES, of_setting.T, strict=True):
            print_row(title, kind, *(f"{share:.1%}" for share in row))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
