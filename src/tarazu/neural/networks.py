"""The networks' settings, as estimators that leave a `head_`. Only `fit` imports PyTorch."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from tarazu.arrays import Ints, Mask
from tarazu.errors import InputError
from tarazu.installed import require
from tarazu.neural.network_head import CountInput, NetworkHead, SequenceInput
from tarazu.neural.word_vectors import WordSequences
from tarazu.validation import check_choice, check_counts, check_number, check_seed, check_whole

type Design = tuple[CountInput | SequenceInput, str, dict[str, Any]]


@dataclass(kw_only=True, eq=False, repr=False)
class Network(BaseEstimator):
    """What the four share. conf/classifiers/neural explains the settings."""

    extra: ClassVar[str] = "networks"

    dropout: float = 0.5
    learning_rate: float = 0.002
    weight_decay: float = 0.01
    batch_size: int = 32
    max_epochs: int = 40
    patience: int = 3
    held_out_share: float = 0.1
    random_state: int | None = None

    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""
        check_number("dropout", self.dropout, at_least=0, below=1)
        check_number("learning_rate", self.learning_rate)
        check_number("weight_decay", self.weight_decay, at_least=0)
        check_counts(self, "batch_size", "max_epochs", "patience")
        check_number("held_out_share", self.held_out_share)
        if self.held_out_share > 0.5:
            raise InputError(f"held_out_share must be 0.5 or less, not {self.held_out_share}.")
        check_seed(self.random_state)

    def fit(self, rows: Any, y: Ints, groups: Ints | None = None) -> Self:
        """Learn `head_` from `rows` and class codes `y` (n,), with early stopping.

        Rows of one of `groups` (n,) are held out together. `loss_curve_` has each epoch's losses.
        """
        self.check_settings()
        require(self.extra)
        from tarazu.neural.architectures import ARCHITECTURES
        from tarazu.neural.training import EarlyStopping, Schedule, one_thread, train

        reader, architecture, arguments = self._design(rows)
        arguments |= {"dropout": self.dropout, "n_classes": int(y.max()) + 1}
        seed, rate = self.random_state or 0, self.learning_rate
        schedule = Schedule(rate, rate, self.weight_decay, self.batch_size, self.max_epochs, seed)
        held_out = early_stopping_rows(y, groups, self.held_out_share, seed)
        with one_thread():
            make = partial(ARCHITECTURES[architecture], **arguments)
            trained = train(make, reader, rows, y, schedule, EarlyStopping(held_out, self.patience))
        self.head_ = NetworkHead(reader, architecture, arguments, trained.weights)
        self.loss_curve_, self.converged_ = trained.loss_curve, trained.converged
        return self

    def _design(self, rows: Any) -> Design:
        """How to read `rows`, the network's name, and its arguments."""
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class MLP(Network):
    """One hidden layer on a sparse bag of words, best weighted by TF-IDF."""

    hidden: int = 128

    def check_settings(self) -> None:
        super().check_settings()
        check_counts(self, "hidden")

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

    max_tokens: int = 128
    tuned_words: int = 10_000

    def check_settings(self) -> None:
        super().check_settings()
        check_counts(self, "max_tokens")
        check_whole("tuned_words", self.tuned_words, at_least=0)

    def _design(self, rows: WordSequences) -> Design:
        tuned = min(self.tuned_words, int(rows.entries[rows.ids].max(initial=0)))
        arguments = {"dimensions": rows.vectors.shape[1], "tuned_words": tuned}
        return SequenceInput(self.max_tokens), "sequence", arguments | self._layers()

    def _layers(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class CNN(SequenceClassifier):
    """Convolutions of every width from 1 to `max_width` (Kim, 2014)."""

    max_width: int = 3
    filters: int = 64

    def check_settings(self) -> None:
        super().check_settings()
        check_counts(self, "max_width", "filters")

    def _layers(self) -> dict[str, Any]:
        return {"widths": list(range(1, self.max_width + 1)), "filters": self.filters}


@dataclass(kw_only=True, eq=False, repr=False)
class RNN(SequenceClassifier):
    """A bidirectional LSTM or GRU."""

    hidden: int = 64
    cell: str = "lstm"

    def check_settings(self) -> None:
        super().check_settings()
        check_counts(self, "hidden")
        check_choice("cell", self.cell, "lstm", "gru")

    def _layers(self) -> dict[str, Any]:
        return {"hidden": self.hidden, "cell": self.cell}


@dataclass(kw_only=True, eq=False, repr=False)
class CNNRNN(CNN, RNN):
    """Convolutions, shortened `stride` times by pooling, feeding the recurrent layer."""

    stride: int = 4

    def check_settings(self) -> None:
        super().check_settings()
        check_counts(self, "stride")

    def _layers(self) -> dict[str, Any]:
        return CNN._layers(self) | RNN._layers(self) | {"stride": self.stride}


def early_stopping_rows(y: Ints, groups: Ints | None, share: float, seed: int) -> Mask:
    """A mask (n,) of up to `share` of each class, in whole near-duplicate groups.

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
