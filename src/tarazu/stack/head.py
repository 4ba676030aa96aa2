"""What a fitted stack keeps: all that scoring needs, and none of the training text."""

from dataclasses import dataclass

from tarazu.arrays import Floats
from tarazu.stack.blend import Blend
from tarazu.stack.views import Opinions, View
from tarazu.text.documents import Documents


@dataclass(frozen=True, eq=False)
class StackHead:
    views: tuple[View, ...]
    blend: Blend

    def scores(self, documents: Documents) -> Floats:
        """(n, K) calibrated log-probabilities, whichever fields the documents have."""
        opinions: Opinions = {}
        for view in self.views:
            opinions |= view.opinions(documents)
        return self.blend.log_probabilities(opinions)
