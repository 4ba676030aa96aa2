"""Logistic regression on pooled word vectors."""

import warnings
from typing import ClassVar, Self

from sklearn.base import BaseEstimator

from tarazu.arrays import Ints
from tarazu.classifiers.export import linear_head
from tarazu.neural.pooling import PooledHead, fit_word_weights, pool
from tarazu.neural.word_vectors import WordSequences
from tarazu.validation import check_number


class PooledVectors(BaseEstimator):
    """Weigh an article's word vectors by what they say of its class, and classify their mean.

    `alpha` is the L2 penalty, as in scikit-learn's LogisticRegression.
    """

    extra: ClassVar[str] = "vectors"
    reads: ClassVar[str] = "vectors"

    def __init__(self, alpha: float = 0.3) -> None:
        self.alpha = alpha

    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""
        check_number("alpha", self.alpha)

    def fit(self, rows: WordSequences, y: Ints) -> Self:
        """Learn `head_` from `rows` and class codes `y` (n,)."""
        from sklearn.linear_model import LogisticRegression

        self.check_settings()
        word_weights = fit_word_weights(rows, y)
        linear = LogisticRegression(alpha=self.alpha, max_iter=1000)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            linear.fit(pool(rows, word_weights), y)
        head = linear_head(linear)
        self.head_ = PooledHead(word_weights, head.weights, head.bias)
        return self
