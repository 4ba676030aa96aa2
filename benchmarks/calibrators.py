"""Print each calibration method's log loss on five classifiers: `python benchmarks/calibrators.py`.

Each classifier is trained on 600 rows, and its scores of 200 others are cross-fitted.
"""

from collections import defaultdict
from functools import partial

import corpora
import numpy as np
from accuracy import print_row
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.svm import LinearSVC

import tarazu
from tarazu.calibration.calibrators import fit_calibrator
from tarazu.calibration.cross_fit import cross_fit
from tarazu.evaluation.metrics import log_loss
from tarazu.model.training import train

METHODS = ("none", "temperature", "platt", "isotonic", "matrix")
# Each with whether it reads TF-IDF rows in place of word counts.
CLASSIFIERS = {
    ComplementNB: False,
    MultinomialNB: False,
    GaussianNB: False,
    partial(LinearSVC, random_state=0): True,
    RidgeClassifier: True,
}


def losses(texts: np.ndarray, y: np.ndarray, seed: int) -> dict[str, list[float]]:
    order = np.random.default_rng(seed).permutation(len(y))
    # One row of each class goes first, so that training has them all.
    firsts = order[np.unique(y[order], return_index=True)[1]]
    order = np.concatenate([firsts, order[~np.isin(order, firsts)]])
    training, held_out = order[:600], order[600:800]
    counts = tarazu.BagOfWords((1, 1), min_df=1).fit(texts[training]).transform(texts)
    found = {}
    for make, tfidf in CLASSIFIERS.items():
        head = train(
            estimator := make(), counts[training], y[training], training, range(y.max() + 1), tfidf
        ).head
        rows = head.scores(counts[held_out]), y[held_out]
        fitted = (cross_fit(partial(fit_calibrator, m), *rows, None, seed) for m in METHODS)
        found[type(estimator).__name__] = [log_loss(y[held_out], each) for each in fitted]
    return found


def main() -> None:
    print_row("Corpus", "Classifier", *(f"`{method}`" for method in METHODS))
    print_row("---", "---", *["---:"] * len(METHODS))
    for corpus in ("asriran", "sib200"):
        texts, labels = corpora.texts(corpus)
        y, table = np.unique(labels, return_inverse=True)[1], defaultdict(list)
        for seed in range(5):
            for name, row in losses(np.array(texts, object), y, seed).items():
                table[name].append(row)
        for name, rows in table.items():
            means = np.mean(rows, axis=0)
            cells = (f"**{mean:.3f}**" if mean == means.min() else f"{mean:.3f}" for mean in means)
            print_row(corpus, name, *cells)


if __name__ == "__main__":
    main()
