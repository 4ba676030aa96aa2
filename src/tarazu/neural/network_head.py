"""A trained network as plain data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tarazu.arrays import Floats
from tarazu.installed import require
from tarazu.neural.inputs import CountInput, SequenceInput


@dataclass(frozen=True, eq=False)
class NetworkHead:
    """Scores rows with PyTorch, which it imports only then.

    Attributes:
        input: Turns rows into batches.
        architecture: A key of architectures.ARCHITECTURES.
        arguments: That network's arguments.
        weights: Its parameters by name.
    """

    input: CountInput | SequenceInput
    architecture: str
    arguments: dict[str, Any]
    weights: dict[str, Floats]

    def scores(self, rows: Any) -> Floats:
        require("networks")
        from tarazu.neural.training import score

        everything = np.arange(len(self.input.lengths(rows)))
        return score(self._network, self.input, rows, everything)

    @cached_property
    def _network(self) -> Any:
        from tarazu.neural.training import restore

        return restore(self.architecture, self.arguments, self.weights)
