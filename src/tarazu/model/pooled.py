"""An ensemble's featurizer: it runs the members, whose log probabilities are its features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Floats
from tarazu.calibration.calibrators import Calibrator
from tarazu.classifiers.heads import Head
from tarazu.model.featurizer import Encoder, Extractor, Featurizer
from tarazu.model.model import Model
from tarazu.text.documents import Documents


@dataclass(frozen=True, eq=False)
class Member:
    """A model, less the tokenizer and the cleaning steps that all of a study's models share.

    Attributes:
        branch: Which of `PooledFeaturizer.branches` makes its documents.
    """

    name: str
    branch: int
    extractor: Extractor | None
    head: Head
    calibrator: Calibrator

    def log_probabilities(self, documents: Documents) -> Floats:
        """(n, K) calibrated, from the documents of its branch."""
        rows = self.extractor.transform(documents) if self.extractor else documents
        return np.log(self.calibrator.predict_proba(self.head.scores(rows)))


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledFeaturizer(Featurizer):
    """Makes each kind of documents that the members read, once, and runs the members.

    Attributes:
        branches: For each kind, whether the fields are joined, and the encoder, if any.
    """

    branches: tuple[tuple[bool, Encoder | None], ...]
    members: tuple[Member, ...]

    @classmethod
    def of(cls, models: Sequence[Model]) -> Self:
        """From models of one study."""
        branches, members = [], []
        for model in models:
            own = model.featurizer
            if (branch := (own.cleaning.joined, own.encoder)) not in branches:
                branches.append(branch)
            place = branches.index(branch)
            members.append(Member(model.name, place, own.extractor, model.head, model.calibrator))
        first = models[0].featurizer
        return cls(
            first.tokenizer,
            cleaning=first.cleaning,
            branches=tuple(branches),
            members=tuple(members),
        )

    def documents(self, articles: pa.Table) -> Documents:
        """The first branch's documents, which carry the others'."""
        first, *others = (
            Featurizer(
                self.tokenizer, encoder, cleaning=replace(self.cleaning, joined=joined)
            ).documents(articles)
            for joined, encoder in self.branches
        )
        return replace(first, branches=tuple(others))

    def rows(self, documents: Documents) -> Floats:
        """(n, M, K) each member's log probabilities."""
        by_branch = documents, *documents.branches
        return np.stack([m.log_probabilities(by_branch[m.branch]) for m in self.members], axis=1)
