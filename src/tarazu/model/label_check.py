"""Out-of-sample probabilities for finding wrong labels, from a fit that sees no test row."""

from dataclasses import replace

import numpy as np

from tarazu.arrays import Floats
from tarazu.corpus.split import Split
from tarazu.memory import release_memory
from tarazu.model.featurizer import Features
from tarazu.model.fitting import Featurize, Recipe, fit_model
from tarazu.ragged import offsets_of
from tarazu.stack.classifier import Stack

# Past this many words in all, articles are cut short, but never below the second figure. The check
# needs only the rows that a model is sure of, and their openings find nearly the same wrong labels.
MAX_WORDS, FEWEST_WORDS_EACH = 8_000_000, 128


def label_probabilities(featurize: Featurize, split: Split, seed: int) -> Floats:
    """(n, K) the default model's probabilities, each made without that row or any test row.

    A suggestion that a test row had shaped would teach the next model that row's label.
    """
    learning, test = split.rows("train", "validation"), split.rows("test")
    features = _shortened(featurize(learning))
    del featurize  # it holds the whole articles
    release_memory()
    fitted = fit_model(
        Recipe("stack", Stack(random_state=seed)), lambda _: features, split, learning
    )
    probabilities = np.empty((len(split.y), len(split.classes)))
    probabilities[learning], probabilities[test] = fitted.probabilities, fitted.predict_proba(test)
    return probabilities


def _shortened(features: Features) -> Features:
    documents = features.documents
    if len(documents.ids) <= MAX_WORDS:
        return features
    most = max(MAX_WORDS // len(documents), FEWEST_WORDS_EACH)
    lengths = np.diff(documents.offsets).clip(max=most)
    return replace(
        features, rows=documents.at(documents.offsets[:-1], lengths, offsets_of(lengths))
    )
