"""Print whether `matrix` helps `stack`, which calibrates itself.

Run `python benchmarks/second_calibration.py`. Each seed has the pipeline's split, and one set of
scores is judged as it is and calibrated again.
"""

from functools import partial

import corpora
import numpy as np
from accuracy import print_row

import tarazu
from tarazu.calibration.calibrators import fit_calibrator
from tarazu.calibration.cross_fit import cross_fit
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.split import Split, split_rows
from tarazu.evaluation.metrics import ece, log_loss
from tarazu.model.featurizer import Features, Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.stack.classifier import Stack
from tarazu.strings import arrow_of
from tarazu.text.cleaning import Cleaning
from tarazu.text.tokenizer import Tokenizer

SEEDS = range(5)
SIDES, METRICS = ("validation", "test"), (log_loss, ece)


def figures(features: Features, split: Split, seed: int) -> np.ndarray:
    """(side, metric, 2): calibrated once, and twice."""
    recipe = Recipe("stack", Stack(random_state=seed), calibration="none", seed=seed)
    fitted = fit_model(recipe, lambda _: features, split, split.training, split.rotations)
    y, test, fit = split.y[fitted.rows], split.rows("test"), partial(fit_calibrator, "matrix")
    again = cross_fit(fit, fitted.scores, y, split.groups[fitted.rows], seed)
    test_again = fit(fitted.scores, y).predict_proba(fitted.scores_of(test))
    sides = (
        (y, fitted.probabilities, again),
        (split.y[test], fitted.predict_proba(test), test_again),
    )
    return np.array([[[m(y, p) for p in both] for m in METRICS] for y, *both in sides])


def main() -> None:
    print_row("Corpus", "Rows", "Metric", "Once", "Twice", "Seeds on which twice is worse")
    print_row(*["---"] * 3, *["---:"] * 3)
    featurizer = Featurizer(Tokenizer.build(), cleaning=Cleaning(joined=True))
    for corpus in ("asriran", "sib200"):
        texts, names = corpora.texts(corpus)
        articles = tarazu.as_articles(texts)
        order, labels = identify_articles(articles, np.array(names, object))
        features = featurizer.features(articles.take(arrow_of(order)))
        splits = (split_rows(labels, seed, 0.2, 0.2, "auto") for seed in SEEDS)
        found = np.array([figures(features, split, seed) for seed, split in enumerate(splits)])
        for side, metric in np.ndindex(len(SIDES), len(METRICS)):
            once, twice = found[:, side, metric].T
            cells = (
                f"{once.mean():.3f}",
                f"{twice.mean():.3f}",
                f"{sum(twice > once)} of {len(SEEDS)}",
            )
            print_row(corpus, SIDES[side], METRICS[metric].name, *cells)


if __name__ == "__main__":
    main()
