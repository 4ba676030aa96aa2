"""The bag of words as a scikit-learn transformer over raw strings."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import as_bodies, default_tokenizer


class BagOfWords(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Sparse counts of the n-grams of `tarazu.tokenize`'s tokens.

    Args:
        ngram_range: The shortest and the longest n-gram.
        min_df: Keep an n-gram that is in this many texts (an int) or this share of them (a float).
        min_count: A token seen fewer times in `fit` becomes "<unk>", as does one never seen.
    """

    def __init__(
        self, ngram_range: tuple[int, int] = (1, 4), min_df: float = 0.005, min_count: int = 2
    ) -> None:
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.min_count = min_count

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary of the texts `X`. `y` is ignored."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> csr_array:
        """Learn the vocabulary, and return the counts (n_texts, n_features)."""
        tokenizer = default_tokenizer()
        documents = tokenizer.encode(as_bodies(X))
        self.counter_, counts = fit_ngrams(
            documents, self.ngram_range, self.min_df, self.min_count, field_weights={}
        )
        self.tokenizer_ = tokenizer
        return counts

    def transform(self, X: Iterable[str]) -> csr_array:
        """The counts (n_texts, n_features) of the learnt n-grams in the texts `X`."""
        check_is_fitted(self)
        return self.counter_.transform(self.tokenizer_.encode(as_bodies(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column's n-gram (n_features,), with spaces between its tokens."""
        check_is_fitted(self)
        return np.array(self.counter_.feature_names(), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
