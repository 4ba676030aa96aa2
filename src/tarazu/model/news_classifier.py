"""The default model as a scikit-learn classifier over raw strings."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tarazu.arrays import Floats, Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import fit_calibrator
from tarazu.corpus.duplicates import duplicate_groups
from tarazu.errors import InputError
from tarazu.model.featurizer import Featurizer
from tarazu.model.model import Model
from tarazu.stack.classifier import MAX_FEATURES, Stack
from tarazu.text.tokenizer import Tokenizer, as_articles


class NewsClassifier(ClassifierMixin, BaseEstimator):
    """Sorts Persian text into classes, with calibrated probabilities and no tuning.

    Args:
        regularization: Multiplies the ridge penalties. Noisy labels may want more.
        max_features: The most lemmas and letter n-grams to keep. Fewer make a smaller file.
        stem: Whether to stem words as well as lemmatize them.
        stop_words: Words that get no lemma feature. None is hazm's list.
        random_state: Seeds the folds that calibrate the model.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        held_out_probabilities_: (n, K) for the training rows, each made without that row or its
            duplicates. `rank_labels` finds wrong labels from them.
        model_: What `save` writes and `tarazu.load` returns.
    """

    def __init__(
        self,
        *,
        regularization: float = 1.0,
        max_features: int = MAX_FEATURES,
        stem: bool = False,
        stop_words: Sequence[str] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.regularization = regularization
        self.max_features = max_features
        self.stem = stem
        self.stop_words = stop_words
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """`X` holds one string per article. Put the title first, since early words count most."""
        articles = as_articles(X)
        classes, codes = _encode_labels(y, len(articles))
        tokenizer = Tokenizer.build(stem=self.stem, stop_words=self.stop_words)
        documents = tokenizer.encode(articles)
        groups = duplicate_groups(documents.words, documents.ids, documents.article_offsets)
        stack = Stack(self.regularization, self.max_features, self.random_state)
        held_out = stack.fit(documents, codes, groups).held_out_probabilities_
        self.model_ = Model(
            featurizer=Featurizer(tokenizer),
            head=stack.head_,
            calibrator=fit_calibrator("none", held_out, codes),
            classes=tuple(map(_as_json, classes)),
            track_record=TrackRecord.from_held_out(held_out, codes, groups),
            name="stack",
            trained_on=f"{len(codes):,} texts",
        )
        self.classes_, self.held_out_probabilities_ = classes, held_out
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def predict_log_proba(self, X: Iterable[str]) -> Floats:
        return np.log(self.predict_proba(X))

    def predict(self, X: Iterable[str]) -> np.ndarray:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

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


def _as_json(label: Any) -> Any:
    """A model file keeps strings, numbers and booleans as they are, and other labels as text."""
    plain = label.item() if isinstance(label, np.number | np.bool_ | np.str_) else label
    return plain if type(plain) in (str, int, float, bool) else str(label)
