"""The stack's slow view: sentence embeddings of articles, and of the classes' names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csc_array, eye_array

from tarazu.arrays import Floats, unit_rows
from tarazu.errors import InputError
from tarazu.stack.features import FactoredMatrix
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.neighbours import Neighbours
from tarazu.stack.ridge import fit_ridge
from tarazu.stack.views import ViewScores
from tarazu.text.clean import fold_spelling
from tarazu.text.documents import Documents
from tarazu.text.spelling import with_persian_letters

PENALTY = 3.0
_WORD = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True, eq=False)
class EmbeddingView:
    """An embedding's direction from the mean, read by ridge regression, neighbours and names.

    Attributes:
        names: (K, n_dimensions) the direction of each class's name, or zeros where it says nothing.
    """

    centre: Floats
    ridge: Floats
    neighbours: Neighbours
    names: Floats | None = None

    @classmethod
    def fit(
        cls, embeddings: Any, labels: FoldedLabels, regularization: float, names: Sequence[str]
    ) -> tuple[Self, ViewScores]:
        """The view fitted to n `embeddings`, and its out-of-sample scores.

        `names` are as `class_texts` gives them, or empty.
        """
        vectors = np.asarray(embeddings, np.float32)
        centre = vectors.mean(axis=0, dtype=float).astype(np.float32)
        directions = unit_rows(vectors - centre)
        rows = csc_array(_with_intercept(directions))
        features = FactoredMatrix(rows, eye_array(rows.shape[1], dtype=np.float32, format="csr"))
        ridge, by_ridge = fit_ridge(features, labels, PENALTY * regularization)
        neighbours, shares = Neighbours.fit(directions, labels)
        view = cls(centre, ridge, neighbours, _name_directions(embeddings, names))
        return view, {"embeddings": by_ridge, "neighbours": shares} | view._by_name(directions)

    def scores(self, documents: Documents) -> ViewScores:
        """Scores (n, K) named "embeddings", "neighbours" and, if any name has words, "names"."""
        vectors = np.asarray(documents.embeddings, np.float32)
        if vectors.shape[1:] != self.centre.shape:
            raise InputError(
                f"This stack was fitted with sentence embeddings of {len(self.centre)} dimensions."
                " Encode the articles with the same encoder."
            )
        directions = unit_rows(vectors - self.centre)
        # Unlike BLAS, einsum sums a row in the same order whatever else is in its batch.
        by_ridge = np.einsum("nd,dk->nk", _with_intercept(directions), self.ridge)
        shares = self.neighbours.scores(directions)
        return {"embeddings": by_ridge, "neighbours": shares} | self._by_name(directions)

    def _by_name(self, directions: Floats) -> ViewScores:
        if self.names is None:
            return {}
        return {"names": np.einsum("nd,kd->nk", directions, self.names)}


def class_texts(names: Sequence[Any], descriptions: Mapping[Any, str]) -> list[str]:
    """What to embed for each class: its name, unless that has no word, and its description."""
    described = {fold_spelling(str(name)): text for name, text in descriptions.items()}
    as_typed = {str(name): text for name, text in descriptions.items()}  # IT and it fold alike
    texts = []
    for name in map(str, names):
        parts = name.replace("_", " "), as_typed.get(name, described.get(fold_spelling(name), ""))
        texts.append(with_persian_letters(": ".join(filter(_WORD.search, parts))))
    return texts


def _name_directions(embeddings: Any, names: Sequence[str]) -> Floats | None:
    named = [code for code, name in enumerate(names) if name]
    if len(named) < 2:
        return None
    vectors = embeddings.of([names[code] for code in named])
    directions = np.zeros((len(names), vectors.shape[1]), np.float32)
    directions[named] = unit_rows(vectors - vectors.mean(axis=0))
    return directions


def _with_intercept(rows: Floats) -> Floats:
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
