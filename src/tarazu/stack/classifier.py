"""Fitting the default model. See docs/default-model.md."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval

from tarazu.arrays import Ints
from tarazu.errors import InputError
from tarazu.stack.blend import Blend
from tarazu.stack.head import StackHead
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.views import EmbeddingView, Opinions, PairView, View, WordView
from tarazu.text.documents import Documents

MAX_FEATURES = 2**18
# Features times classes in the word view. It bounds the model's size when classes are many.
MAX_WEIGHTS = 2**23
MAX_CLASSES = 1000


class Stack(ClassifierMixin, BaseEstimator):
    """Linear views of tokenized articles, blended and calibrated on their held-out scores.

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
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        # Under 0.01 the float32 kernel's rounding starts to rival the penalty.
        "regularization": [Interval(Real, 0.01, None, closed="left")],
        "max_features": [Interval(Integral, 1, None, closed="left")],
        "random_state": [Interval(Integral, 0, None, closed="left"), None],
    }

    def __init__(
        self,
        regularization: float = 1.0,
        max_features: int = MAX_FEATURES,
        random_state: int | None = None,
    ) -> None:
        self.regularization = regularization
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, documents: Documents, y: Ints, groups: Ints | None = None) -> Self:
        """`y` holds codes 0..K-1. Rows that share a number in `groups` are held out together."""
        self._validate_params()
        labels = FoldedLabels.of(np.asarray(y), groups, self.random_state or 0)
        if labels.classes > MAX_CLASSES:
            raise InputError(
                f"There are {labels.classes:,} classes, over the limit of {MAX_CLASSES:,}. Check"
                " that the labels are sections and not ids or titles, or merge the smallest."
            )
        views, opinions = self.fit_views(documents, labels)
        blend, self.held_out_probabilities_ = Blend.fit(opinions, labels)
        self.head_ = StackHead(views, blend)
        return self

    def fit_views(
        self, documents: Documents, labels: FoldedLabels
    ) -> tuple[tuple[View, ...], Opinions]:
        """The views, and their held-out opinions of the training rows."""
        limit = min(self.max_features, MAX_WEIGHTS // labels.classes)
        fits: list[tuple[View, Opinions]] = [
            WordView.fit(documents, labels, self.regularization, limit),
            PairView.fit(documents, labels, self.regularization, limit // 2),
        ]
        if documents.embeddings is not None:
            fits.append(EmbeddingView.fit(documents.embeddings, labels, self.regularization))
        opinions = {name: scores for _, named in fits for name, scores in named.items()}
        return tuple(view for view, _ in fits), opinions
