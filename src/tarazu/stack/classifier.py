"""Fitting the default model. See docs/default-model.md."""

from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Self

import numpy as np

from tarazu.runtime.arrays import Ints
from tarazu.runtime.errors import InputError
from tarazu.stack.blend import Blend
from tarazu.stack.head import StackHead
from tarazu.stack.labels import Labels
from tarazu.stack.views import EmbeddingView, Opinions, PairView, View, WordView
from tarazu.text.documents import Documents

MAX_FEATURES = 2**18
# Features times classes in the word view. It bounds the model's size when classes are many.
MAX_WEIGHTS = 2**23
MAX_CLASSES = 1000


@dataclass(eq=False)
class Stack:
    """Linear views of tokenized articles, blended and calibrated on their held-out scores.

    Args:
        regularization: Multiplies the ridge penalties. Noisy labels may want more.
        max_features: The most lemmas and letter n-grams to keep. Pairs get half as many.
        random_state: Seeds the folds. None is 0.

    Attributes:
        head_: The stored part that scores documents.
        held_out_probabilities_: (n, K) for the training rows, each made without its group.
    """

    regularization: float = 1.0
    max_features: int = MAX_FEATURES
    random_state: int | None = None

    def fit(self, documents: Documents, y: Ints, groups: Ints | None = None) -> Self:
        """`y` holds codes 0..K-1. Rows that share a number in `groups` are held out together."""
        labels = Labels.of(np.asarray(y), groups, self.random_state or 0)
        self._check(labels)
        views, opinions = self.fit_views(documents, labels)
        blend, self.held_out_probabilities_ = Blend.fit(opinions, labels)
        self.head_ = StackHead(views, blend)
        return self

    def fit_views(self, documents: Documents, labels: Labels) -> tuple[tuple[View, ...], Opinions]:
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

    def _check(self, labels: Labels) -> None:
        # Under 0.01 the float32 kernel's rounding starts to rival the penalty.
        if not (isinstance(self.regularization, Real) and 0.01 <= self.regularization < inf):
            raise InputError(f"regularization is {self.regularization!r}. Use 0.01 or more.")
        if not (isinstance(self.max_features, Integral) and self.max_features > 0):
            raise InputError(f"max_features is {self.max_features!r}. Use a positive integer.")
        if labels.classes > MAX_CLASSES:
            raise InputError(
                f"There are {labels.classes:,} classes, over the limit of {MAX_CLASSES:,}. Check"
                " that the labels are sections and not ids or titles, or merge the smallest."
            )
