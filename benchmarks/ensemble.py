"""Score every member of `sweep=best`: `python benchmarks/ensemble.py [CORPUS ...] [--splits N]`.

The raw strings and the 80/20 splits are those of accuracy.py. Within a split's training rows, each
member is fitted as its stage fits it: in four rotations, and once to them all. Seconds are CPU
time, and the ensemble's are those of the whole sweep. Run it from the root of the repository.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import process_time

import corpora
import numpy as np
from accuracy import measure, print_row, splits

from tarazu.calibration.cross_fit import assign_folds
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.split import rotations_of
from tarazu.model.ensemble import fit_ensemble, weights_of
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import Fitted, fit_model
from tarazu.neural.transformer_head import shared_backbone
from tarazu.study.cleaning import cleaning_of
from tarazu.study.config.compose import compose_conf
from tarazu.study.members import recipe_of
from tarazu.study.params import Params, is_ensemble
from tarazu.study.targets import build, maker_of
from tarazu.text.tokenizer import default_tokenizer

ROTATIONS = 4


def fit_sweep(
    params: Params, texts: Sequence[str], names: np.ndarray
) -> Iterator[tuple[Fitted, float]]:
    """Each member in turn, then each ensemble, with the CPU seconds that it took."""
    sweep_start, members = process_time(), []
    articles = as_articles(texts)
    order, labels = identify_articles(articles, names, keep_wordless=True)
    articles, rows = articles.take(order), np.arange(len(order))
    folds = assign_folds(labels.y, labels.groups, params["seed"], ROTATIONS)
    rotations = rotations_of(folds, folds >= 0)
    plain = Featurizer(default_tokenizer(), cleaning=cleaning_of(params))
    shared_backbone.cache_clear()  # or a later split would find the activations of an earlier one
    for name, entry in params["classifiers"].items():
        start, recipe = process_time(), recipe_of(params, name)
        if is_ensemble(entry):
            yield fit_ensemble(recipe, members, labels, rows), process_time() - sweep_start
            continue
        settings = params["features"].get(entry["_input_"])
        encoder = settings and build(name, maker_of(settings)).build()
        features = replace(plain, encoder=encoder).features(articles)
        members.append(fit_model(recipe, lambda _: features, labels, rows, rotations))  # noqa: B023
        yield members[-1], process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["asriran", "sib200"])
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("-S", dest="overrides", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    params = compose_conf("sweep=best", *arguments.overrides)
    times = "Seconds to train", "Seconds to predict"
    print_row("Corpus", "Model", "Accuracy", "Log loss", *times, "Weight in the ensemble")
    print_row("---", "---", *["---:"] * 5)
    for corpus in arguments.corpora:
        texts, labels = corpora.texts(corpus)
        inputs, names = np.array(texts, object), np.array(labels)
        y = np.unique(names, return_inverse=True)[1]
        figures: dict[str, list[list[float]]] = {}
        for train, test in splits(y, range(arguments.splits)):
            fits = list(fit_sweep(params, inputs[train].tolist(), names[train]))
            weights = weights_of(fits[-1][0].model)
            for fitted, seconds in fits:
                model, start = fitted.model, process_time()
                accuracy, _, loss = measure(y[test], model.predict_proba(inputs[test].tolist()))
                row = [accuracy, loss, seconds, process_time() - start, weights.get(model.name, 0)]
                figures.setdefault(model.name, []).append(row)
        for name, rows in figures.items():
            cells = zip(np.mean(rows, axis=0), (".3f", ".3f", ".0f", ".1f", ".2f"), strict=True)
            print_row(corpus, name, *(format(*cell) for cell in cells))


if __name__ == "__main__":
    main()
