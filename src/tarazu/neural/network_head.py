"""A trained network as plain data, and how it reads its rows, one batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints
from tarazu.installed import require
from tarazu.neural.word_vectors import WordSequences

type Batch = tuple[np.ndarray, ...]

_SCORING_BATCH = 64


@dataclass(frozen=True)
class CountInput:
    """Reads a bag of words, which stays sparse."""

    def lengths(self, rows: csr_array) -> Ints:
        """(n,) the number of distinct features in each row."""
        return np.diff(rows.indptr)

    def batch(self, rows: csr_array, chosen: Ints) -> Batch:
        """Columns, the bounds of each row among them, and weights."""
        bag = rows[chosen]
        return (
            bag.indices.astype(np.int64),
            bag.indptr.astype(np.int64),
            bag.data.astype(np.float32),
        )


@dataclass(frozen=True)
class SequenceInput:
    """Reads the first `max_tokens` word vectors of each article."""

    max_tokens: int

    def lengths(self, rows: WordSequences) -> Ints:
        """(n,) the number of tokens read from each article."""
        return np.diff(rows.offsets).clip(max=self.max_tokens)

    def batch(self, rows: WordSequences, chosen: Ints) -> Batch:
        """Vectors (n, width, d), entries (n, width), and a mask that is off on padding."""
        starts = rows.offsets[chosen]
        lengths = (rows.offsets[chosen + 1] - starts).clip(max=self.max_tokens)
        steps = np.arange(lengths.max(initial=1))
        mask = steps < lengths[:, None]
        ids = rows.ids[(starts[:, None] + steps)[mask]]
        vectors = np.zeros((*mask.shape, rows.vectors.shape[1]), np.float32)
        entries = np.zeros(mask.shape, np.int64)
        vectors[mask], entries[mask] = rows.vectors[ids], rows.entries[ids]
        return vectors, entries, mask


def by_length(chosen: Ints, lengths: Ints, size: int = _SCORING_BATCH) -> Iterator[Ints]:
    """`chosen` in batches of similar length, which need little padding."""
    ordered = chosen[np.argsort(lengths[chosen], kind="stable")]
    for start in range(0, len(ordered), size):
        yield ordered[start : start + size]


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
        """Logits (n, K) for a sparse matrix or WordSequences, whichever `input` reads."""
        require("networks")
        from tarazu.neural.training import score

        everything = np.arange(len(self.input.lengths(rows)))
        return score(self._network, self.input, rows, everything)

    @cached_property
    def _network(self) -> Any:
        from tarazu.neural.training import restore

        return restore(self.architecture, self.arguments, self.weights)
