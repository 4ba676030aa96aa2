"""A trained model, and its file."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from tarazu import storage
from tarazu.arrays import Floats
from tarazu.calibration.assurance import TrackRecord
from tarazu.calibration.calibrators import Calibrator
from tarazu.classifiers.heads import Head
from tarazu.model.featurizer import Featurizer
from tarazu.parallel import run_jobs
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents
from tarazu.text.tokenizer import as_articles

SHARD_BYTES = 16_000_000
SHARD_ROWS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Everything needed to go from raw text to calibrated probabilities."""

    featurizer: Featurizer
    head: Head
    calibrator: Calibrator
    classes: tuple[str | int, ...]
    track_record: TrackRecord
    name: str
    trained_on: str
    text_columns: tuple[str, ...] = ()  # those that training named, if it named any

    @property
    def classes_(self) -> np.ndarray:
        """The class of each column of `predict_proba`."""
        return np.array(self.classes)

    def predict_proba(self, texts: Iterable[str] | pa.Table) -> Floats:
        """(n, K) probabilities of strings, or of a table with the pipeline's text fields."""
        articles = texts if isinstance(texts, pa.Table) else as_articles(texts)
        empty = np.empty((0, len(self.classes)))
        return np.concatenate([empty, *run_jobs(self._predict, _shards(articles), "Predicting")])

    def predict(self, texts: Iterable[str] | pa.Table) -> np.ndarray:
        return self.classes_[self.predict_proba(texts).argmax(axis=1)]

    def save(self, path: str | Path) -> None:
        storage.save(Path(path), self)

    def __repr__(self) -> str:
        return f"<{self.name}, trained on {self.trained_on}, {len(self.classes)} classes>"

    def scores(self, documents: Documents) -> Floats:
        """(n, K) before calibration."""
        return self.head.scores(self.featurizer.rows(documents))

    def _predict(self, articles: pa.Table) -> Floats:
        return self.calibrator.predict_proba(self.scores(self.featurizer.documents(articles)))


def load(path: str | Path) -> Model:
    """Open a model file. It holds arrays and JSON, and nothing in it is run."""
    return storage.load(Path(path), Model)


def _shards(articles: pa.Table) -> list[pa.Table]:
    count = max(articles.nbytes // SHARD_BYTES, len(articles) // SHARD_ROWS) + 1
    cuts = np.unique(np.linspace(0, len(articles), count + 1).astype(int))
    # A slice would carry the whole table's buffers to a cluster.
    return [articles.take(arrow_of(np.arange(start, end))) for start, end in pairwise(cuts)]
