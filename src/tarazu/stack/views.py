"""The stack's base learners. Each reads one view of an article, and gives named scores.

Scores are (n, K), on any scale. `fit` takes the training rows, a multiplier of the ridge penalty
and, for text, the most features to keep. It returns the view and its out-of-sample scores.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from tarazu.arrays import Floats, unit_rows
from tarazu.errors import InputError
from tarazu.stack.bags import bag_of_pairs, bag_of_words
from tarazu.stack.bayes import Bayes
from tarazu.stack.features import FactoredMatrix, Vocabulary
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.neighbours import Neighbours
from tarazu.stack.ridge import fit_ridge
from tarazu.text.documents import Documents

type ViewScores = dict[str, Floats]

# Multiples of the stack's regularization. The more that rows overlap, the more they need.
WORD_PENALTY, PAIR_PENALTY, EMBEDDING_PENALTY = 1.5, 0.3, 5.0


@dataclass(frozen=True, eq=False)
class WordView:
    """Lemmas and letter n-grams, read by ridge regression and by two kinds of naive Bayes."""

    vocabulary: Vocabulary
    ridge: Floats
    bayes: Bayes

    @classmethod
    def fit(
        cls, documents: Documents, labels: FoldedLabels, regularization: float, limit: int
    ) -> tuple[Self, ViewScores]:
        """The view fitted to the training rows, and its out-of-sample scores."""
        vocabulary, features = Vocabulary.fit(bag_of_words(documents), limit)
        ridge, by_ridge = fit_ridge(features, labels, WORD_PENALTY * regularization)
        bayes, by_bayes = Bayes.fit(features, labels)
        return cls(vocabulary, ridge.astype(np.float16), bayes), cls._named(by_ridge, by_bayes)

    def scores(self, documents: Documents) -> ViewScores:
        """Scores (n, K) named "words", "bayes" and "complement"."""
        features, places = self.vocabulary.transform(bag_of_words(documents))
        by_ridge = features.dot(self.ridge[places].astype(np.float32))
        return self._named(by_ridge, self.bayes.scores(features, places))

    @staticmethod
    def _named(by_ridge: Floats, by_bayes: Floats) -> ViewScores:
        multinomial, complement = np.hsplit(by_bayes, 2)
        return {"words": by_ridge, "bayes": multinomial, "complement": complement}


@dataclass(frozen=True, eq=False)
class PairView:
    """Adjacent words, read by ridge regression."""

    vocabulary: Vocabulary
    ridge: Floats

    @classmethod
    def fit(
        cls, documents: Documents, labels: FoldedLabels, regularization: float, limit: int
    ) -> tuple[Self, ViewScores]:
        """The view fitted to the training rows, and its out-of-sample scores."""
        vocabulary, features = Vocabulary.fit(bag_of_pairs(documents), limit)
        ridge, held_out = fit_ridge(features, labels, PAIR_PENALTY * regularization)
        return cls(vocabulary, ridge.astype(np.float16)), {"pairs": held_out}

    def scores(self, documents: Documents) -> ViewScores:
        """Scores (n, K) named "pairs"."""
        features, places = self.vocabulary.transform(bag_of_pairs(documents))
        return {"pairs": features.dot(self.ridge[places].astype(np.float32))}


@dataclass(frozen=True, eq=False)
class EmbeddingView:
    """Each embedding's direction from the mean, read by ridge regression and by its neighbours."""

    centre: Floats
    ridge: Floats
    neighbours: Neighbours

    @classmethod
    def fit(
        cls, embeddings: Floats, labels: FoldedLabels, regularization: float
    ) -> tuple[Self, ViewScores]:
        """The view fitted to `embeddings` (n, n_dimensions), and its out-of-sample scores."""
        centre = embeddings.mean(axis=0, dtype=float).astype(np.float32)
        directions = _directions(embeddings, centre)
        rows = csr_array(_with_intercept(directions))
        features = FactoredMatrix(rows, eye_array(rows.shape[1], dtype=np.float32, format="csr"))
        ridge, by_ridge = fit_ridge(features, labels, EMBEDDING_PENALTY * regularization)
        neighbours, shares = Neighbours.fit(directions, labels)
        return cls(centre, ridge, neighbours), {"embeddings": by_ridge, "neighbours": shares}

    def scores(self, documents: Documents) -> ViewScores:
        """Scores (n, K) named "embeddings" and "neighbours"."""
        if documents.embeddings is None or documents.embeddings.shape[1] != len(self.centre):
            raise InputError(
                f"This stack was fitted with sentence embeddings of {len(self.centre)} dimensions."
                " Encode the articles with the same encoder."
            )
        directions = _directions(documents.embeddings, self.centre)
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        by_ridge = np.einsum("nd,dk->nk", _with_intercept(directions), self.ridge)
        return {"embeddings": by_ridge, "neighbours": self.neighbours.scores(directions)}


type View = WordView | PairView | EmbeddingView


def _directions(embeddings: Floats, centre: Floats) -> Floats:
    return unit_rows(np.ascontiguousarray(embeddings, np.float32) - centre)


def _with_intercept(rows: Floats) -> Floats:
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
