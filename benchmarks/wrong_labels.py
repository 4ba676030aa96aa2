"""Print how well wrong labels are found, and what accepting them does.

Run `python benchmarks/wrong_labels.py`.
"""

from dataclasses import replace
from functools import cache

import corpora
import numpy as np

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.read import read_articles
from tarazu.corpus.split import UNDECIDED, Labels, Split, split_rows
from tarazu.model.featurizer import Features, Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.model.label_check import label_probabilities
from tarazu.stack.classifier import Stack
from tarazu.stack.wrong_labels import find_wrong_labels, rank_labels
from tarazu.strings import arrow_of
from tarazu.text.cleaning import Cleaning
from tarazu.text.tokenizer import Tokenizer

SEEDS = range(3)
CASES = [("isna", rate, "any") for rate in (0, 0.02, 0.05, 0.1, 0.2)] + [("isna", 0.05, "next")]
CASES += [(name, rate, "any") for name in ("asriran", "sib200") for rate in (0, 0.05, 0.1)]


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


def finding(name: str, rate: float, to: str, seed: int) -> list[float]:
    """Flips, the estimate, rows listed, flips listed, and flips listed with their true class."""
    features, truth = load(name)
    split = flipped(truth, rate, to, seed)
    found = find_wrong_labels(
        label_probabilities(lambda _: features, split, seed), split.y, split.groups
    )
    is_flip = split.y != truth.y
    mended = is_flip[found.rows] & (found.suggested == truth.y[found.rows])
    return [is_flip.sum(), found.estimate, len(found.rows), is_flip[found.rows].sum(), mended.sum()]


def accepting(name: str, rate: float, seed: int) -> list[list[float]]:
    """Accuracies with no correction, the list accepted, and every disagreement accepted."""
    features, truth = load(name)
    split = flipped(truth, rate, "any", seed)
    probabilities, test = label_probabilities(lambda _: features, split, seed), split.rows("test")
    found, doubts = (
        find_wrong_labels(probabilities, split.y, split.groups),
        rank_labels(probabilities, split.y),
    )
    results = []
    for ranked, count in (found, 0), (found, len(found.rows)), (doubts, np.sum(doubts.doubt > 0)):
        chosen = np.full(len(split.y), UNDECIDED)
        chosen[ranked.rows[:count]] = ranked.suggested[:count]
        run, recipe = replace(split, corrections=chosen), Recipe("stack", Stack(random_state=seed))
        member = fit_model(recipe, lambda _: features, run, run.training, run.rotations)
        validation = member.probabilities.argmax(axis=1) == run.y[member.rows]
        guesses = member.predict_proba(test).argmax(axis=1)
        judged = [np.mean(guesses == y[test]) for y in (run.y, run.corrected, truth.y)]
        results.append([count, validation.mean(), *judged])
    return results


def main() -> None:
    print(
        "| Corpus | Flipped | Flips | Estimate | Listed | Precision | Recall | Right suggestion |"
    )
    print("| --- " * 8 + "|")
    for name, rate, to in CASES:
        flips, estimate, listed, hits, mended = np.mean(
            [finding(name, rate, to, s) for s in SEEDS], 0
        )
        shares = [
            f"{a / b:.2f}" if flips else ""
            for a, b in ((hits, listed), (hits, flips), (mended, hits))
        ]
        how = f"{rate:.0%}" + ", to one class" * (to == "next")
        cells = [name, how, f"{flips:.0f}", f"{estimate:.0f}", f"{listed:.0f}", *shares]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(
        "\n| Corpus | Accepted | Rows | Validation | Test | Test, corrected | Test, before flips |"
    )
    print("| --- " * 7 + "|")
    for name, rate in ("asriran", 0), ("sib200", 0), ("isna", 0.05):
        means = np.mean([accepting(name, rate, seed) for seed in SEEDS], axis=0)
        for how, (rows, *figures) in zip(
            ("nothing", "the list", "every disagreement"), means, strict=True
        ):
            cells = [
                f"{name}, {rate:.0%} flipped",
                how,
                f"{rows:.0f}",
                *(f"{f:.3f}" for f in figures),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
