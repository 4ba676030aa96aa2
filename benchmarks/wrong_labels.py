"""Print how well wrong labels are found, and what accepting them does.

Run `python benchmarks/wrong_labels.py`.
"""

from dataclasses import replace
from functools import cache

import corpora
import numpy as np
from accuracy import print_row

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.read import read_articles
from tarazu.corpus.split import UNDECIDED, Labels, Split, split_rows
from tarazu.model.featurizer import Features, Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.model.label_check import label_probabilities
from tarazu.stack.classifier import Stack
from tarazu.stack.wrong_labels import WrongLabels, find_wrong_labels, rank_labels
from tarazu.strings import arrow_of
from tarazu.text.cleaning import Cleaning
from tarazu.text.tokenizer import Tokenizer

SEEDS = range(3)
CASES = [("isna", rate, "any") for rate in (0, 0.05, 0.2)] + [("isna", 0.05, "next")]
CASES += [(name, rate, "any") for name in ("asriran", "sib200") for rate in (0, 0.05)]


@cache
def load(name: str) -> tuple[Features, Labels]:
    rows = read_articles(corpora.path(name)).rows
    order, labels = identify_articles(rows, np.array(rows["label"].to_pylist(), object))
    featurizer = Featurizer(Tokenizer.build(), cleaning=Cleaning(joined=True))
    return featurizer.features(rows.take(arrow_of(order))), labels


def flipped(labels: Labels, rate: float, to: str, seed: int) -> Split:
    """Move `rate` of the rows to "any" other class, or to the "next" one, and split."""
    rng, classes, y = np.random.default_rng(seed), len(labels.classes), labels.y.copy()
    rows = rng.choice(len(y), round(rate * len(y)), replace=False)
    y[rows] = (y[rows] + (rng.integers(1, classes, len(rows)) if to == "any" else 1)) % classes
    return split_rows(replace(labels, y=y), seed, 0.2, 0.2, "auto")


def checked(name: str, rate: float, to: str, seed: int) -> tuple[Split, np.ndarray, WrongLabels]:
    """The flipped corpus, and the probabilities and list that `check_labels` would make of it."""
    features, truth = load(name)
    split = flipped(truth, rate, to, seed)
    probabilities = label_probabilities(lambda _: features, split, seed)
    return split, probabilities, find_wrong_labels(probabilities, split.y, split.groups)


def finding(name: str, rate: float, to: str, seed: int) -> list[float]:
    """Flips, the estimate, rows listed, and flips listed."""
    split, _, found = checked(name, rate, to, seed)
    is_flip = split.y != load(name)[1].y
    return [is_flip.sum(), found.estimate, len(found.rows), is_flip[found.rows].sum()]


def accepting(name: str, rate: float, seed: int) -> list[list[float]]:
    """Test accuracies with no correction, the list accepted, and every disagreement accepted."""
    (features, truth), (split, probabilities, found) = load(name), checked(name, rate, "any", seed)
    doubts, test = rank_labels(probabilities, split.y), split.rows("test")
    results = []
    for ranked, count in (found, 0), (found, len(found.rows)), (doubts, np.sum(doubts.doubt > 0)):
        chosen = np.full(len(split.y), UNDECIDED)
        chosen[ranked.rows[:count]] = ranked.suggested[:count]
        run, recipe = replace(split, corrections=chosen), Recipe("stack", Stack(random_state=seed))
        member = fit_model(recipe, lambda _: features, run, run.training)
        guesses = member.predict_proba(test).argmax(axis=1)
        results.append(
            [count, *(np.mean(guesses == y[test]) for y in (run.y, run.corrected, truth.y))]
        )
    return results


def main() -> None:
    print_row("Corpus", "Flipped", "Flips", "Estimate", "Listed", "Are flips", "Of the flips")
    print_row("---", "---", *["---:"] * 5)
    for name, rate, to in CASES:
        *counts, hits = np.mean([finding(name, rate, to, seed) for seed in SEEDS], axis=0)
        shares = (f"{hits / counts[at]:.0%}" if rate else "" for at in (2, 0))
        how = f"{rate:.0%}" + ", each to the next class" * (to == "next")
        print_row(name, how, *(f"{count:.0f}" for count in counts), *shares)
    print()
    print_row("Corpus", "Accepted unread", "Rows", "Headline", "Corrected", "Before the flips")
    print_row("---", "---", *["---:"] * 4)
    for name, rate in ("asriran", 0), ("sib200", 0.1):
        means = np.mean([accepting(name, rate, seed) for seed in SEEDS], axis=0)
        ways = "nothing", "the list", "every disagreement"
        for how, (rows, *figures) in zip(ways, means, strict=True):
            cells = (f"{figure:.3f}" for figure in figures)
            print_row(f"{name}, {rate:.0%} flipped", how, f"{rows:.0f}", *cells)


if __name__ == "__main__":
    main()
