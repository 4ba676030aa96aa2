"""A second opinion on every label, which owes nothing to the labels of the test rows."""

import numpy as np

from tarazu.arrays import Floats
from tarazu.corpus.split import Split
from tarazu.model.fitting import Featurize, Recipe, fit_model
from tarazu.stack.classifier import Stack


def label_probabilities(featurize: Featurize, split: Split, seed: int) -> Floats:
    """(n, K) the default model's probabilities, each made without that row or any test row.

    A suggestion that a test row had shaped would teach the next model that row's label.
    """
    learning, test = split.rows("train", "validation"), split.rows("test")
    fitted = fit_model(Recipe("stack", Stack(random_state=seed)), featurize, split, learning)
    probabilities = np.empty((len(split.y), len(split.classes)))
    probabilities[learning], probabilities[test] = fitted.probabilities, fitted.predict_proba(test)
    return probabilities
