"""The stack's fast learners. Each reads one view of an article, and gives named scores.

Scores are (n, K), on any scale. `fit` takes the training rows, a multiplier of the ridge penalty
and the most features to keep. It returns the view and its out-of-sample scores.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.sparse import eye_array

from tarazu.arrays import Floats, Ints, find_sorted, largest
from tarazu.stack.bags import EDITION, Parts, count_pairs, count_words, parts_of_words
from tarazu.stack.bayes import Bayes
from tarazu.stack.features import Vocabulary, squared_lengths
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.ridge import fit_ridge
from tarazu.text.documents import Documents

type ViewScores = dict[str, Floats]

# Multiples of the stack's regularization. The more that rows overlap, the more they need.
WORD_PENALTY, PAIR_PENALTY = 1.5, 0.3
# Words times scores. A word beyond these is scored from its features, which takes longer.
MAX_WORD_SCORES = 2**21


@dataclass(frozen=True, eq=False)
class WordView:
    """Lemmas and letter n-grams, read by ridge regression and by two kinds of naive Bayes.

    All three are linear, so a word has fixed scores, and those of the training words are kept.

    Attributes:
        word_keys: (n_words,) ascending.
        word_scores: (n_words, 1 + 3K) each word's squared length, then its scores.
    """

    vocabulary: Vocabulary
    ridge: Floats
    bayes: Bayes
    edition: int = 1
    word_keys: Ints = field(default_factory=lambda: np.empty(0, np.uint64))
    word_scores: Floats = field(default_factory=lambda: np.empty((0, 1), np.float32))

    @classmethod
    def fit(
        cls, documents: Documents, labels: FoldedLabels, regularization: float, limit: int
    ) -> tuple[Self, ViewScores]:
        """The view fitted to the training rows, and its out-of-sample scores."""
        counts, used = count_words(documents)
        parts = parts_of_words(documents, used, EDITION)
        vocabulary, features, squares = Vocabulary.fit(counts, parts, limit)
        ridge, by_ridge = fit_ridge(features, labels, WORD_PENALTY * regularization)
        bayes, by_bayes = Bayes.fit(features, labels)
        view = cls(vocabulary, ridge.astype(np.float16), bayes, EDITION)
        kept = largest(np.diff(counts.indptr), MAX_WORD_SCORES // (3 * labels.n_classes))
        scores = features.parts[kept] @ view._weights(np.arange(len(ridge)))
        table = np.column_stack([squares[kept], scores])
        view = replace(view, word_keys=documents.keys[used[kept]], word_scores=table)
        return view, cls._named(np.hstack([by_ridge, by_bayes]))

    def scores(self, documents: Documents) -> ViewScores:
        """Scores (n, K) named "words", "bayes" and "complement"."""
        counts, used = count_words(documents)
        known, places = find_sorted(self.word_keys, documents.keys[used])
        table = np.empty((len(used), 1 + 3 * self.ridge.shape[1]), np.float32)
        is_new = np.ones(len(used), bool)
        table[known], is_new[known] = self.word_scores.take(places, axis=0), False
        if len(known) < len(used):
            table[is_new] = self._score_words(parts_of_words(documents, used[is_new], self.edition))
        return self._named(self.vocabulary.scores(counts, table[:, 0], table)[:, 1:])

    def _score_words(self, parts: Parts) -> Floats:
        idf, known, places = self.vocabulary.look_up(parts.keys)
        weights = np.zeros((len(idf), 3 * self.ridge.shape[1]), np.float32)
        weights[known] = self._weights(places) * idf[known, None]
        return np.column_stack([squared_lengths(parts.amounts, idf**2), parts.amounts @ weights])

    def _weights(self, places: Ints) -> Floats:
        return np.hstack([self.ridge.take(places, axis=0), self.bayes.weights(places)])

    @staticmethod
    def _named(scores: Floats) -> ViewScores:
        by_learner = scores.reshape(len(scores), 3, scores.shape[1] // 3).swapaxes(0, 1)
        return dict(zip(("words", "bayes", "complement"), by_learner, strict=True))


@dataclass(frozen=True, eq=False)
class PairView:
    """Adjacent words and punctuation marks, read by ridge regression."""

    vocabulary: Vocabulary
    ridge: Floats
    edition: int = 1

    @classmethod
    def fit(
        cls, documents: Documents, labels: FoldedLabels, regularization: float, limit: int
    ) -> tuple[Self, ViewScores]:
        """The view fitted to the training rows, and its out-of-sample scores."""
        counts, keys = count_pairs(documents, EDITION)
        themselves = Parts(eye_array(len(keys), dtype=np.float32, format="csr"), keys)
        vocabulary, features, _ = Vocabulary.fit(counts, themselves, limit)
        ridge, held_out = fit_ridge(features, labels, PAIR_PENALTY * regularization)
        return cls(vocabulary, ridge.astype(np.float16), EDITION), {"pairs": held_out}

    def scores(self, documents: Documents) -> ViewScores:
        """Scores (n, K) named "pairs"."""
        counts, keys = count_pairs(documents, self.edition)
        idf, known, places = self.vocabulary.look_up(keys)
        weights = np.zeros((len(keys), self.ridge.shape[1]), np.float32)
        weights[known] = self.ridge.take(places, axis=0) * idf[known, None]
        return {"pairs": self.vocabulary.scores(counts, idf**2, weights)}
