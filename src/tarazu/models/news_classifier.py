"""The default model as a scikit-learn classifier over raw strings."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import fit_calibrator
from tarazu.corpus.duplicates import duplicate_groups
from tarazu.models.featurizer import Featurizer
from tarazu.models.model import Model
from tarazu.models.stack.classifier import Stack
from tarazu.runtime.arrays import Floats
from tarazu.text.tokenizer import Tokenizer, as_articles


class NewsClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X: Iterable[str], y: Any) -> Self:
        tokenizer = Tokenizer.build()
        documents = tokenizer.encode(as_articles(X))
        self.classes_, codes = np.unique(y, return_inverse=True)
        groups = duplicate_groups(documents.words, documents.ids, documents.article_offsets)
        stack = Stack().fit(documents, codes, groups)
        held_out = stack.held_out_probabilities_
        self.model_ = Model(
            featurizer=Featurizer(tokenizer),
            head=stack.head_,
            calibrator=fit_calibrator("none", held_out, codes),
            classes=tuple(self.classes_.tolist()),
            track_record=TrackRecord.from_held_out(held_out, codes, groups),
            name="stack",
            trained_on=f"{len(codes):,} texts",
        )
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        return self.model_.predict_proba(X)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def save(self, path: str | Path) -> None:
        self.model_.save(Path(path))
