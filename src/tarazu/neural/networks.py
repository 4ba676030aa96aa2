"""The networks as scikit-learn-style classifiers. Only `fit` imports PyTorch."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions

from tarazu.arrays import Ints, Mask
from tarazu.installed import require
from tarazu.neural.inputs import CountInput, SequenceInput
from tarazu.neural.network_head import NetworkHead
from tarazu.neural.word_vectors import WordSequences

_COUNT = [Interval(Integral, 1, None, closed="left")]
_CELL = [StrOptions({"lstm", "gru"})]

type Design = tuple[CountInput | SequenceInput, str, dict[str, Any]]


@dataclass(kw_only=True, eq=False, repr=False)
class Network(ClassifierMixin, BaseEstimator):
    """What the four share. docs/neural.md describes the settings."""

    extra: ClassVar[str] = "networks"
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "dropout": [Interval(Real, 0, 1, closed="left")],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "weight_decay": [Interval(Real, 0, None, closed="left")],
        "batch_size": _COUNT,
        "max_epochs": _COUNT,
        "patience": _COUNT,
        "held_out_share": [Interval(Real, 0, 0.5, closed="right")],
        "random_state": [Interval(Integral, 0, None, closed="left"), None],
    }

    dropout: float = 0.5
    learning_rate: float = 0.002
    weight_decay: float = 0.01
    batch_size: int = 32
    max_epochs: int = 40
    patience: int = 3
    held_out_share: float = 0.1
    random_state: int | None = None

    def fit(self, rows: Any, y: Ints, groups: Ints | None = None) -> Self:
        self._validate_params()
        require(self.extra)
        from tarazu.neural.training import Schedule, train

        reader, architecture, arguments = self._design(rows)
        arguments |= {"dropout": self.dropout, "n_classes": int(y.max()) + 1}
        seed = self.random_state or 0
        held_out = carve(y, groups, self.held_out_share, seed)
        schedule = Schedule(
            self.learning_rate,
            self.weight_decay,
            self.batch_size,
            self.max_epochs,
            self.patience,
            seed,
        )
        trained = train(architecture, arguments, reader, rows, y, held_out, schedule)
        self.head_ = NetworkHead(reader, architecture, arguments, trained.weights)
        self.loss_curve_, self.converged_ = trained.loss_curve, trained.converged
        return self

    def _design(self, rows: Any) -> Design:
        """How to read `rows`, the network's name, and its arguments."""
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class MLP(Network):
    """One hidden layer on a sparse bag of words, best weighted by TF-IDF."""

    _parameter_constraints: ClassVar = Network._parameter_constraints | {"hidden": _COUNT}

    hidden: int = 128

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _design(self, rows: csr_array) -> Design:
        return CountInput(), "feed_forward", {"n_columns": rows.shape[1], "hidden": self.hidden}


@dataclass(kw_only=True, eq=False, repr=False)
class SequenceClassifier(Network):
    """A network that reads word vectors in order."""

    reads: ClassVar[str] = "vectors"
    _parameter_constraints: ClassVar = Network._parameter_constraints | {
        "max_tokens": _COUNT,
        "tuned_words": [Interval(Integral, 0, None, closed="left")],
    }

    max_tokens: int = 128
    tuned_words: int = 10_000

    def _design(self, rows: WordSequences) -> Design:
        tuned = min(self.tuned_words, int(rows.entries[rows.ids].max(initial=0)))
        arguments = {"dimensions": rows.vectors.shape[1], "tuned_words": tuned}
        return SequenceInput(self.max_tokens), "sequence", arguments | self._layers()

    def _layers(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class CNN(SequenceClassifier):
    """Convolutions of every width from 1 to `max_width` (Kim, 2014)."""

    _parameter_constraints: ClassVar = SequenceClassifier._parameter_constraints | {
        "max_width": _COUNT,
        "filters": _COUNT,
    }

    max_width: int = 3
    filters: int = 64

    def _layers(self) -> dict[str, Any]:
        return {"widths": list(range(1, self.max_width + 1)), "filters": self.filters}


@dataclass(kw_only=True, eq=False, repr=False)
class RNN(SequenceClassifier):
    """A bidirectional LSTM or GRU."""

    _parameter_constraints: ClassVar = SequenceClassifier._parameter_constraints | {
        "hidden": _COUNT,
        "cell": _CELL,
    }

    hidden: int = 64
    cell: str = "lstm"

    def _layers(self) -> dict[str, Any]:
        return {"hidden": self.hidden, "cell": self.cell}


@dataclass(kw_only=True, eq=False, repr=False)
class CNNRNN(CNN, RNN):
    """Convolutions, shortened `stride` times by pooling, feeding the recurrent layer."""

    _parameter_constraints: ClassVar = (
        CNN._parameter_constraints | RNN._parameter_constraints | {"stride": _COUNT}
    )

    stride: int = 4

    def _layers(self) -> dict[str, Any]:
        return CNN._layers(self) | RNN._layers(self) | {"stride": self.stride}


def carve(y: Ints, groups: Ints | None, share: float, seed: int) -> Mask:
    """Mark up to `share` of each class as held out, in whole near-duplicate groups.

    Rounding down leaves a small class wholly in training.
    """
    groups = np.arange(len(y)) if groups is None else groups
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    room = (np.bincount(y) * share).astype(np.int64)
    held_out = np.zeros(len(y), bool)
    for group in np.random.default_rng(seed).permutation(len(members)):
        needs = np.bincount(y[members[group]], minlength=len(room))
        if (needs <= room).all():
            room -= needs
            held_out[members[group]] = True
    return held_out
