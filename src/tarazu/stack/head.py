"""What a fitted stack keeps: all that scoring needs, and none of the training text."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from tarazu.arrays import Floats
from tarazu.parallel import meanwhile
from tarazu.stack.blend import Blend, take_rows
from tarazu.stack.embeddings import EmbeddingView
from tarazu.stack.views import PairView, ViewScores, WordView
from tarazu.text.documents import Documents

type View = WordView | PairView | EmbeddingView  # formats 1 and 2 encoded every article


@dataclass(frozen=True, eq=False)
class Cascade:
    """The slow view, and a blend of every view, for rows whose top probability is `below` this."""

    view: EmbeddingView
    blend: Blend
    below: float


@dataclass(frozen=True, eq=False)
class StackHead:
    """The views that read every article, their blend, and what reads those that it is unsure of."""

    views: tuple[View, ...]
    blend: Blend
    cascade: Cascade | None = None

    def scores(self, documents: Documents) -> Floats:
        """(n, K) calibrated log-probabilities, whichever fields the documents have."""
        first, *others = self.views
        with meanwhile(lambda: [v.scores(documents) for v in others], documents.are_many) as theirs:
            view_scores: ViewScores = reduce(or_, [first.scores(documents), *theirs()])
        scores = self.blend.log_probabilities(view_scores)
        if cascade := self.cascade:
            tops = np.exp(scores.max(axis=1))
            if documents.are_variants:  # a change of blend would pass for the effect of an edit
                tops[1:] = tops[0]
            if len(unsure := np.flatnonzero(tops < cascade.below)):
                every = take_rows(view_scores, unsure) | cascade.view.scores(documents[unsure])
                scores[unsure] = cascade.blend.log_probabilities(every)
        return scores
