"""Fitting the default model. See docs/default-model.md."""

from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from tarazu.arrays import Ints
from tarazu.errors import InputError
from tarazu.stack.blend import Blend, StackHead
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.views import EmbeddingView, PairView, View, ViewScores, WordView
from tarazu.text.documents import Documents
from tarazu.validation import check_number, check_seed, check_whole

MAX_FEATURES = 2**18
# Features times classes in the word view. It bounds the model's size when classes are many.
MAX_WEIGHTS = 2**23
MAX_CLASSES = 1000


class Stack(BaseEstimator):
    """Linear views of tokenized articles, blended and calibrated on their held-out scores.

    It reads `Documents` and class codes. `tarazu.NewsClassifier` is the classifier over raw text.

    Args:
        regularization: Multiplies the ridge penalties. Noisy labels may want more.
        max_features: The most lemmas and letter n-grams to keep. Pairs get half as many.
        random_state: Seeds the folds. None is 0.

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
    ) -> None:
        self.regularization = regularization
        self.max_features = max_features
        self.random_state = random_state

    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""
        # Under 0.01 the float32 kernel's rounding starts to rival the penalty.
        check_number("regularization", self.regularization, at_least=0.01)
        check_whole("max_features", self.max_features)
        check_seed(self.random_state)

    def fit(self, documents: Documents, y: Ints, groups: Ints | None = None) -> Self:
        """Learn from class codes `y` (n,). Rows of one of `groups` (n,) are held out together."""
        self.check_settings()
        labels = FoldedLabels.of(np.asarray(y), groups, self.random_state or 0)
        if labels.n_classes > MAX_CLASSES:
            raise InputError(
                f"There are {labels.n_classes:,} classes, over the limit of {MAX_CLASSES:,}. Check"
                " that the labels are sections and not ids or titles, or merge the smallest."
            )
        views, view_scores = self.fit_views(documents, labels)
        blend, self.held_out_probabilities_ = Blend.fit(view_scores, labels)
        self.head_ = StackHead(views, blend)
        return self

    def fit_views(
        self, documents: Documents, labels: FoldedLabels
    ) -> tuple[tuple[View, ...], ViewScores]:
        """The fitted views, and their out-of-sample scores of the training rows."""
        limit = min(self.max_features, MAX_WEIGHTS // labels.n_classes)
        fits: list[tuple[View, ViewScores]] = [
            WordView.fit(documents, labels, self.regularization, limit),
            PairView.fit(documents, labels, self.regularization, limit // 2),
        ]
        if documents.embeddings is not None:
            fits.append(EmbeddingView.fit(documents.embeddings, labels, self.regularization))
        view_scores = {name: scores for _, named in fits for name, scores in named.items()}
        return tuple(view for view, _ in fits), view_scores
