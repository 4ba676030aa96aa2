"""Fitting the default model. See docs/methods.md."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from tarazu.arrays import Ints
from tarazu.errors import InputError, some_of
from tarazu.parallel import meanwhile
from tarazu.stack.blend import Blend, take_rows
from tarazu.stack.embeddings import EmbeddingView, class_texts
from tarazu.stack.head import Cascade, StackHead, View
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.views import PairView, ViewScores, WordView
from tarazu.text.clean import fold_spelling
from tarazu.text.documents import Documents
from tarazu.validation import check_number, check_seed, check_whole

MAX_FEATURES = 2**18
# Features times classes in the word view. It bounds the model's size when classes are many.
MAX_WEIGHTS = 2**23
MAX_CLASSES = 1000
# The encoder learns from this many rows as they come, a few of each class, and the unsure ones.
FIRST_ENCODED, ENCODED_BY_CLASS = 1000, 4
_LARGE_WORDS = 4_000_000


class Stack(BaseEstimator):
    """Linear views of tokenized articles, blended and calibrated on their held-out scores.

    It reads `Documents` and class codes. `tarazu.NewsClassifier` is the classifier over raw text.

    Args:
        regularization: Multiplies the ridge penalties. Noisy labels may want more.
        max_features: The most lemmas and letter n-grams to keep. Pairs get half as many.
        random_state: Seeds the folds. None is 0.
        descriptions: With embeddings, a few words on any class, by its name.
        encode_below: With embeddings, the top probability under which an article is encoded.
        max_unsure: With embeddings, the most such training rows to encode.

    Attributes:
        head_: The stored part that scores documents.
        held_out_probabilities_: (n, K) for the training rows, each made without its group.
    """

    reads: ClassVar[str] = "documents"
    calibrated: ClassVar[bool] = True

    def __init__(
        self,
        regularization: float = 1.0,
        max_features: int = MAX_FEATURES,
        random_state: int | None = None,
        descriptions: Mapping[Any, str] | None = None,
        encode_below: float = 0.99,
        max_unsure: int = 3000,
    ) -> None:
        self.regularization = regularization
        self.max_features = max_features
        self.random_state = random_state
        self.descriptions = descriptions
        self.encode_below = encode_below
        self.max_unsure = max_unsure

    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""
        # Under 0.01 the float32 kernel's rounding starts to rival the penalty.
        check_number("regularization", self.regularization, at_least=0.01)
        check_whole("max_features", self.max_features)
        check_seed(self.random_state)
        check_number("encode_below", self.encode_below)
        check_whole("max_unsure", self.max_unsure)
        texts = {} if self.descriptions is None else self.descriptions
        if not isinstance(texts, Mapping) or not all(isinstance(t, str) for t in texts.values()):
            raise InputError("descriptions must be a mapping from the names of classes to text.")

    def check_classes(self, classes: Sequence[Any]) -> None:
        """Raise InputError for a description of something that is none of the corpus's classes."""
        self.check_settings()
        known = {fold_spelling(str(name)) for name in classes}
        for name in self.descriptions or ():
            if fold_spelling(str(name)) not in known:
                listed = some_of(list(map(repr, classes)))
                raise InputError(f"descriptions has {name!r}, but the classes are {listed}.")

    def fit(
        self,
        documents: Documents,
        y: Ints,
        groups: Ints | None = None,
        class_names: Sequence[Any] = (),
    ) -> Self:
        """Learn from class codes `y` (n,). Rows of one of `groups` (n,) are held out together.

        The rows should be in no meaningful order, since an encoder reads only the first.
        """
        self.check_settings()
        if self.descriptions and documents.embeddings is None:
            raise InputError("descriptions are read by an encoder, and this model has none.")
        labels = FoldedLabels.of(np.asarray(y), groups, self.random_state or 0)
        if labels.n_classes > MAX_CLASSES:
            raise InputError(
                f"There are {labels.n_classes:,} classes, over the limit of {MAX_CLASSES:,}. Check"
                " that the labels are sections and not ids or titles, or merge the smallest."
            )
        views, view_scores = self.fit_views(documents, labels)
        blend, self.held_out_probabilities_ = Blend.fit(view_scores, labels)
        cascade = None
        if documents.embeddings is not None:
            names = class_texts(class_names, self.descriptions or {})
            cascade = self._fit_cascade(documents, labels, view_scores, names)
        self.head_ = StackHead(views, blend, cascade)
        return self

    def fit_views(
        self, documents: Documents, labels: FoldedLabels
    ) -> tuple[tuple[View, ...], ViewScores]:
        """The fitted fast views, and their out-of-sample scores of the training rows."""
        limit = min(self.max_features, MAX_WEIGHTS // labels.n_classes)
        pairs = partial(PairView.fit, documents, labels, self.regularization, limit // 2)
        # On a large corpus, each view keeps every core busy, and both would take twice the memory.
        with meanwhile(pairs, pays=len(documents.ids) < _LARGE_WORDS) as fit_pairs:
            fits: list[tuple[View, ViewScores]] = [
                WordView.fit(documents, labels, self.regularization, limit),
                fit_pairs(),
            ]
        view_scores = {name: scores for _, named in fits for name, scores in named.items()}
        return tuple(view for view, _ in fits), view_scores

    def _fit_cascade(
        self, documents: Documents, labels: FoldedLabels, fast: ViewScores, names: list[str]
    ) -> Cascade:
        """Also renews the held-out probabilities of the unsure rows that it encodes."""
        is_unsure = self.held_out_probabilities_.max(axis=1) < self.encode_below
        is_encoded = np.arange(len(is_unsure)) < FIRST_ENCODED
        is_encoded[np.flatnonzero(is_unsure & ~is_encoded)[: self.max_unsure]] = True
        for code in range(labels.n_classes):
            is_encoded[np.flatnonzero(labels.y == code)[:ENCODED_BY_CLASS]] = True
        rows = np.flatnonzero(is_encoded)
        embeddings, labels = documents.embeddings[rows], labels[rows]
        view, slow = EmbeddingView.fit(embeddings, labels, self.regularization, names)
        blend, held_out = Blend.fit(take_rows(fast, rows) | slow, labels)
        self.held_out_probabilities_[is_encoded & is_unsure] = held_out[is_unsure[rows]]
        return Cascade(view, blend, self.encode_below)
