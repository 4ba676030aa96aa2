"""The default model as a scikit-learn classifier over raw articles."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tarazu.arrays import Floats, Ints, Mask
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.columns import Names, as_list
from tarazu.corpus.in_memory import GivenArticles
from tarazu.corpus.scheme import LabelScheme
from tarazu.errors import InputError, naming
from tarazu.memory import release_memory
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import BLOCK_ROWS, Recipe, fit_model
from tarazu.model.model import stored_label
from tarazu.neural.encoder import EncoderSettings
from tarazu.parallel import meanwhile
from tarazu.stack.classifier import MAX_FEATURES, Stack
from tarazu.text.cleaning import Cleaning
from tarazu.text.tokenizer import Tokenizer


class NewsClassifier(ClassifierMixin, BaseEstimator):
    """Sorts Persian text into classes, with calibrated probabilities and no tuning.

    Args:
        encoder: "default", a Hugging Face model or a folder. Its sentence embeddings are read for
            the articles that the words leave in doubt. None needs no download and no PyTorch.
        descriptions: For the encoder, a few words on any class, by its label.
        regularization: Multiplies the ridge penalties. Noisy labels may want more.
        max_features: The most lemmas and letter n-grams to keep. Fewer make a smaller file.
        stem: Whether to stem words as well as lemmatize them.
        stop_words: Words that get no lemma feature. None is hazm's list.
        random_state: Seeds the folds that calibrate the model.
        text: The only columns of dicts or a DataFrame to read. Tags are read only if named.
        known_in_advance: Columns that give the label away, but that new articles will have too.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        held_out_probabilities_: (n, K) for the training rows, each made without that row or its
            duplicates. `rank_labels` finds wrong labels from them.
        model_: What `save` writes and `tarazu.load` returns.
    """

    def __init__(
        self,
        *,
        encoder: str | os.PathLike[str] | None = None,
        descriptions: Mapping[Any, str] | None = None,
        regularization: float = 1.0,
        max_features: int = MAX_FEATURES,
        stem: bool = False,
        stop_words: Sequence[str] | None = None,
        random_state: int | None = 0,
        text: Names = None,
        known_in_advance: Names = None,
    ) -> None:
        self.encoder = encoder
        self.descriptions = descriptions
        self.regularization = regularization
        self.max_features = max_features
        self.stem = stem
        self.stop_words = stop_words
        self.random_state = random_state
        self.text = text
        self.known_in_advance = known_in_advance

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X`, a list of strings or dicts or a DataFrame, and labels `y` (n,).

        A string is a whole article: put its title first, since early words count most.
        """
        # What `read_corpus` was told holds for its frame, and for files like the one that it read.
        named = tuple(as_list(self.text) or getattr(X, "attrs", {}).get("text", ()))
        given = GivenArticles(X, self.text, usual=named)
        articles = given.table
        self.classes_, codes = _encode_labels(y, len(articles))
        given.refuse_leaks(self.classes_[codes], self.known_in_advance)
        del given  # a DataFrame's cells, as Python's strings

        name = os.fspath(self.encoder) if isinstance(self.encoder, os.PathLike) else self.encoder
        with naming("encoder"):
            encoder = None if name is None else EncoderSettings(name).build()
        tokenizer = Tokenizer.build(stem=self.stem, stop_words=self.stop_words)
        featurizer = Featurizer(tokenizer, encoder, cleaning=Cleaning(joined=True))
        is_small = len(articles) < BLOCK_ROWS  # or both at once would add to the peak of memory
        with meanwhile(partial(featurizer.features, articles), is_small) as featurize:
            order, labels = identify_articles(articles, codes, keep_wordless=True)
            features = featurize()
        del articles, featurize  # the text is twice the size of its words
        features = replace(features, rows=features.rows[order], filled=features.filled[order])
        if not is_small:
            release_memory()

        scheme = y.attrs.get("scheme", {}) if isinstance(y, pd.Series) and y.name == "label" else {}
        classes = tuple(map(stored_label, self.classes_))
        labels = replace(labels, classes=classes, scheme=LabelScheme(**scheme))
        stack = Stack(self.regularization, self.max_features, self.random_state, self.descriptions)
        recipe = Recipe("stack_encoder" if encoder else "stack", stack, text_columns=named)
        fitted = fit_model(recipe, lambda _: features, labels, np.arange(len(order)))

        self.model_ = fitted.model
        self.held_out_probabilities_ = fitted.probabilities[np.argsort(order)]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """(n, K) probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def predict_log_proba(self, X: Any) -> Floats:
        """(n, K) logarithms of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """(n,) each article's most probable class."""
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def unfamiliar(self, X: Any) -> Mask:
        """(n,) whether each article is unlike its training rows. See `Model.unfamiliar`."""
        check_is_fitted(self)
        return self.model_.unfamiliar(X)

    def save(self, path: str | Path) -> None:
        """Write a file for `tarazu.load` and `tarazu predict --model`."""
        check_is_fitted(self)
        self.model_.save(path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _encode_labels(y: Any, n_texts: int) -> tuple[np.ndarray, Ints]:
    """The sorted classes, and each label's position among them."""
    # As objects, because NumPy would turn a NaN among strings into the label "nan".
    labels = np.asarray(y, dtype=object)
    if labels.shape not in ((n_texts,), (n_texts, 1)):
        raise InputError(
            f"Got {n_texts:,} texts and labels of shape {labels.shape}. Pass one label per text."
        )
    if (missing := pd.isna(labels)).any():
        raise InputError(f"The label at index {missing.argmax()} is missing. Drop that row.")
    try:
        distinct = sorted(set(labels.ravel()))
    except TypeError as error:
        raise InputError("The labels cannot be sorted. Convert them all to strings.") from error
    if any(isinstance(label, float | np.floating) and label % 1 for label in distinct):
        raise InputError("The labels are continuous numbers. Pass classes, such as strings.")
    classes, codes = np.unique(np.ravel(y), return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"The only labels are {classes.tolist()}. Pass at least two classes.")
    return classes, codes
