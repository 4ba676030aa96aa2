"""A trained model, and its file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

import tarazu
from tarazu import storage
from tarazu.arrays import Floats, Mask
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import Calibrator
from tarazu.classifiers.heads import Head
from tarazu.corpus.fingerprints import Fingerprints
from tarazu.corpus.scheme import LabelScheme
from tarazu.errors import InputError, some_of
from tarazu.model.familiarity import Familiarity, Verdicts, hedged
from tarazu.model.featurizer import Featurizer
from tarazu.parallel import meanwhile, run_jobs
from tarazu.strings import arrow_of
from tarazu.text.cleaning import OwnStep
from tarazu.text.documents import Documents

SHARD_BYTES = 16_000_000
SHARD_ROWS = 20_000
CANNOT_TELL = (
    "This model is from an earlier release, and cannot tell which articles are unfamiliar. Train it"
    " again to find out."
)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Everything needed to go from raw text to calibrated probabilities.

    `X` is a list of strings or dicts, or a DataFrame, whose columns are found as a file's are.
    """

    featurizer: Featurizer
    head: Head
    calibrator: Calibrator
    classes: tuple[str | int, ...]
    track_record: TrackRecord
    name: str
    trained_on: str
    text_columns: tuple[str, ...] = ()  # those that training named, if it named any
    finds_tags: bool = True  # format 1 read tags that nobody had named
    fingerprints: Fingerprints | None = None  # of the articles that fitted or calibrated it
    scheme: LabelScheme = field(default_factory=LabelScheme)
    held_out_figures: dict[str, float | None] = field(default_factory=dict)  # of the record's rows
    familiarity: Familiarity | None = None  # formats 1 and 2 have none

    @property
    def classes_(self) -> np.ndarray:
        """(K,) the class of each column of `predict_proba`."""
        return np.array(self.classes)

    @property
    def usual_columns(self) -> tuple[str, ...]:
        """The columns to read where an article has them, beside or in place of the obvious ones."""
        return self.text_columns or ("tags",) * self.finds_tags

    def predict_proba(self, X: Any) -> Floats:
        """(n, K) probabilities, nearly even for another language. No row affects another's."""
        return np.concatenate([np.empty((0, len(self.classes))), *self._by_shard(self._predict, X)])

    def unfamiliar(self, X: Any) -> Mask:
        """(n,) whether each article is unlike the held-out rows, as `tarazu predict` says it.

        At most 5% of ordinary articles are. Raises InputError for a model of format 1 or 2.
        """
        if (familiarity := self.familiarity) is None:
            raise InputError(CANNOT_TELL)
        # The test reads only words, so no encoder need run.
        words = Featurizer(self.featurizer.tokenizer, cleaning=self.featurizer.cleaning)
        flags = self._by_shard(lambda shard: familiarity.verdicts(words.documents(shard))[0], X)
        return np.concatenate([np.empty(0, bool), *flags])

    def predict(self, X: Any) -> np.ndarray:
        """(n,) each article's most probable class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any) -> float:
        """The share of `X` that is given its label in `y`."""
        predicted, labels = self.predict(X), np.ravel(np.asarray(y, object))
        if len(labels) != len(predicted) or not len(labels):
            raise InputError(
                f"Got {len(predicted):,} articles and {len(labels):,} labels. Pass one for each."
            )
        # A file's labels are text, so 1 and "1" are one class unless the model has both.
        names = {str(name): name for name in self.classes} | {name: name for name in self.classes}
        known = [names.get(label, names.get(str(label))) for label in map(stored_label, labels)]
        if all(name is None for name in known):
            raise InputError(
                f"No label is one of the classes {some_of(list(map(repr, self.classes)))}."
            )
        return float(np.mean(predicted.astype(object) == np.array(known, object)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `tarazu.load` and `tarazu predict --model`."""
        storage.save(Path(path), self)

    def __repr__(self) -> str:
        return f"<{self.name}, trained on {self.trained_on}, {len(self.classes)} classes>"

    def scores(self, documents: Documents) -> Floats:
        """(n, K) before calibration."""
        return self.head.scores(self.featurizer.rows(documents))

    @property
    def own_steps(self) -> list[OwnStep]:
        """The cleaning steps whose code the file does not hold."""
        return [step for step in self.featurizer.cleaning.steps if isinstance(step, OwnStep)]

    def with_cleaning(self, functions: Sequence[Callable[[str], str]]) -> Self:
        """The model with a function for each of `own_steps`, in order."""
        if len(functions) != len(self.own_steps):
            names = [step.name for step in self.own_steps]
            raise InputError(f"This model's own cleaning steps are {names}. Pass one for each.")
        cleaning, supplied = self.featurizer.cleaning, iter(functions)
        steps = tuple(
            replace(step, function=next(supplied)) if isinstance(step, OwnStep) else step
            for step in cleaning.steps
        )
        featurizer = replace(self.featurizer, cleaning=replace(cleaning, steps=steps))
        return replace(self, featurizer=featurizer)

    def judge(self, documents: Documents) -> tuple[Floats, Verdicts | None]:
        """`predict_proba` (n, K), and the verdicts behind `unfamiliar` if the model can tell."""
        if self.familiarity is None:
            return self._calibrated(documents), None
        with meanwhile(partial(self.familiarity.verdicts, documents), documents.are_many) as test:
            probabilities, verdicts = self._calibrated(documents), test()
        return hedged(probabilities, verdicts.foreign), verdicts

    def _predict(self, articles: pa.Table) -> Floats:
        documents = self.featurizer.documents(articles)
        if self.familiarity is None:
            return self._calibrated(documents)
        with meanwhile(partial(self.familiarity.foreign, documents), documents.are_many) as test:
            return hedged(self._calibrated(documents), test())

    def _calibrated(self, documents: Documents) -> Floats:
        return self.calibrator.predict_proba(self.scores(documents))

    def _by_shard[R](self, work: Callable[[pa.Table], R], X: Any) -> list[R]:
        # By its lazy name, so that an edit to the readers makes no fit stale.
        articles = tarazu.as_articles(X, usual=self.usual_columns)
        return run_jobs(work, shards_of(articles), "Predicting")


def stored_label(label: Any) -> Any:
    """A model file keeps strings, numbers and booleans as they are, and other labels as text."""
    plain = label.item() if isinstance(label, np.number | np.bool_ | np.str_) else label
    return plain if type(plain) in (str, int, float, bool) else str(label)


def shards_of(articles: pa.Table) -> list[pa.Table]:
    """`articles` in consecutive tables, each small enough to be one job."""
    size = articles.get_total_buffer_size()
    count = max(size // SHARD_BYTES, len(articles) // SHARD_ROWS) + 1
    if count == 1 and len(articles):
        return [articles]
    cuts = np.unique(np.linspace(0, len(articles), count + 1).astype(int))
    # A slice would carry the whole table's buffers to a cluster.
    return [articles.take(arrow_of(np.arange(start, end))) for start, end in pairwise(cuts)]
