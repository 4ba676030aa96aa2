"""The ways of looking at an article. Each gives named opinions: (n, K) scores on any scale.

A view's `fit` returns it with its opinions of the training rows, all out of sample.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from tarazu.arrays import Floats, unit_rows
from tarazu.errors import InputError
from tarazu.stack.bags import bag_of_pairs, bag_of_words
from tarazu.stack.bayes import Bayes
from tarazu.stack.features import Factors, Vocabulary
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.neighbours import Neighbours
from tarazu.stack.ridge import fit_ridge
from tarazu.text.documents import Documents

type Opinions = dict[str, Floats]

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
    ) -> tuple[Self, Opinions]:
        vocabulary, features = Vocabulary.fit(bag_of_words(documents), limit)
        ridge, by_ridge = fit_ridge(features, labels, WORD_PENALTY * regularization)
        bayes, by_bayes = Bayes.fit(features, labels)
        return cls(vocabulary, ridge.astype(np.float16), bayes), cls._named(by_ridge, by_bayes)

    def opinions(self, documents: Documents) -> Opinions:
        features, places = self.vocabulary.transform(bag_of_words(documents))
        by_ridge = features.times(self.ridge[places].astype(np.float32))
        return self._named(by_ridge, self.bayes.scores(features, places))

    @staticmethod
    def _named(by_ridge: Floats, by_bayes: Floats) -> Opinions:
        own, complement = np.hsplit(by_bayes, 2)
        return {"words": by_ridge, "bayes": own, "complement": complement}


@dataclass(frozen=True, eq=False)
class PairView:
    """Adjacent words, read by ridge regression."""

    vocabulary: Vocabulary
    ridge: Floats

    @classmethod
    def fit(
        cls, documents: Documents, labels: FoldedLabels, regularization: float, limit: int
    ) -> tuple[Self, Opinions]:
        vocabulary, features = Vocabulary.fit(bag_of_pairs(documents), limit)
        ridge, held_out = fit_ridge(features, labels, PAIR_PENALTY * regularization)
        return cls(vocabulary, ridge.astype(np.float16)), {"pairs": held_out}

    def opinions(self, documents: Documents) -> Opinions:
        features, places = self.vocabulary.transform(bag_of_pairs(documents))
        return {"pairs": features.times(self.ridge[places].astype(np.float32))}


@dataclass(frozen=True, eq=False)
class EmbeddingView:
    """Each embedding's direction from the mean, read by ridge regression and by its neighbours."""

    centre: Floats
    ridge: Floats
    neighbours: Neighbours

    @classmethod
    def fit(
        cls, embeddings: Floats, labels: FoldedLabels, regularization: float
    ) -> tuple[Self, Opinions]:
        centre = embeddings.mean(axis=0, dtype=float).astype(np.float32)
        directions = _directions(embeddings, centre)
        rows = csr_array(_with_intercept(directions))
        features = Factors(rows, eye_array(rows.shape[1], dtype=np.float32, format="csr"))
        ridge, by_ridge = fit_ridge(features, labels, EMBEDDING_PENALTY * regularization)
        neighbours, shares = Neighbours.fit(directions, labels)
        return cls(centre, ridge, neighbours), {"embeddings": by_ridge, "neighbours": shares}

    def opinions(self, documents: Documents) -> Opinions:
        if documents.embeddings is None or documents.embeddings.shape[1] != len(self.centre):
            raise InputError(
                f"This stack was fitted with sentence embeddings of {len(self.centre)} dimensions."
                " Encode the articles with the same encoder."
            )
        directions = _directions(documents.embeddings, self.centre)
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        by_ridge = np.einsum("nd,dk->nk", _with_intercept(directions), self.ridge)
        return {"embeddings": by_ridge, "neighbours": self.neighbours.shares(directions)}


type View = WordView | PairView | EmbeddingView


def _directions(embeddings: Floats, centre: Floats) -> Floats:
    return unit_rows(np.ascontiguousarray(embeddings, np.float32) - centre)


def _with_intercept(rows: Floats) -> Floats:
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
