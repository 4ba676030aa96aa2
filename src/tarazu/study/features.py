"""The features that are learnt from a fit's training rows: vocabularies and word vectors."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tarazu import storage
from tarazu.arrays import Ints
from tarazu.corpus.split import Split
from tarazu.errors import naming
from tarazu.model.featurizer import Extractor, Features
from tarazu.model.fitting import Featurize
from tarazu.model.openings import openings_only
from tarazu.model.packed_counts import PackedCounts
from tarazu.study import paths
from tarazu.study.members import cached_features, key_of
from tarazu.study.params import Params, is_encoder
from tarazu.study.targets import build, maker_of
from tarazu.text.documents import Documents
from tarazu.text.ngrams import fit_ngrams

COUNTS = ("bag_of_words", "words", "plain_words")


def learnt_features(params: Params, name: str) -> Featurize:
    """The features `name`, learnt afresh from any training rows."""
    if name == "tokens" or (name not in COUNTS and is_encoder(params["features"][name])):
        return cached_features(name)
    by_field = name in ("bag_of_words", "words")  # these weigh each field
    tokens = storage.load(paths.features("fields" if by_field else "tokens"), Features, mapped=True)
    if name in COUNTS:
        return partial(counted, tokens, _count_settings(params["bag_of_words"], name))
    return lambda rows: tokens.extracted(_word_vectors(params, name, tokens.rows[rows]))


def counted(tokens: Features, settings: Params, rows: Ints) -> Features:
    """Every article's counts of the n-grams that `fit_ngrams` finds in the distinct `rows`."""
    with naming("bag_of_words"):
        counter, counts = fit_ngrams(tokens.take(rows), **settings)
    others = np.setdiff1d(np.arange(len(tokens.rows)), rows)
    blocks = [counts, counter.transform(tokens.take(others))]
    return tokens.extracted(counter, PackedCounts.of(blocks, np.concatenate([rows, others])))


def save_for_every_fit(params: Params, name: str, split: Split) -> None:
    """Learn the features once for each rotation and once for the member, as `cached_features`."""
    featurize = learnt_features(params, name)
    training = [split.training, *(rotation.training for rotation in split.rotations)]
    fits = {key: featurize(rows) for key, rows in {key_of(r): r for r in training}.items()}
    first = next(iter(fits.values()))
    openings = openings_only(first.documents)  # every fit's rows are at hand, and need no more
    unfitted = Features(replace(first.featurizer, extractor=None), openings, first.filled)
    parts = {key: (fit.featurizer.extractor, fit.rows) for key, fit in fits.items()}
    storage.save(paths.features(name), (unfitted, parts))


def _word_vectors(params: Params, name: str, training: Documents) -> Extractor:
    entry = params["features"][name]
    maker, source = build(f"features.{name}", maker_of(entry)), Path(entry["source"])
    if source == paths.features("tokens"):
        return maker.train(training, params["seed"])
    return maker.read(source, training)


def _count_settings(bag: Params, name: str) -> Params:
    return {
        "bag_of_words": bag | {"ngram_range": tuple(bag["ngram_range"])},
        "words": bag | {"ngram_range": (1, 1), "min_df": 1, "count_unknown": True},
        # As stock TF-IDF counts: rare words stay themselves, and unseen ones are ignored.
        "plain_words": {"ngram_range": (1, 1), "min_df": 1, "min_count": 1, "field_weights": {}},
    }[name]
