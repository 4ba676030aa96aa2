"""The svm study's model: everything needed to go from a table's cells to probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tarazu import storage
from tarazu.arrays import Floats, Ints
from tarazu.calibration.assurance import TrackRecord
from tarazu.corpus.records import Records, cell_text
from tarazu.corpus.scheme import LabelScheme
from tarazu.errors import InputError
from tarazu.svm.decision import KernelMachine
from tarazu.svm.preprocessing import Preprocessor
from tarazu.svm.probabilities import Coupling


@dataclass(frozen=True, eq=False, repr=False)
class TableModel:
    """A calibrated SVC with its preprocessing.

    Its methods take `rows` as a DataFrame or as dicts, whose columns are matched by name, or as an
    array (n_rows, n_columns) in the order of `column_names`.
    """

    preprocessor: Preprocessor
    machine: KernelMachine
    coupling: Coupling
    classes: tuple[str, ...]
    track_record: TrackRecord
    searched: dict[str, float]  # the settings that cross-validation chose
    trained_on: str
    fingerprints: Ints | None = None  # `row_hashes` of the rows that fitted or calibrated it
    scheme: LabelScheme = field(default_factory=LabelScheme)
    held_out_figures: dict[str, float | None] = field(default_factory=dict)  # of the record's rows

    name: ClassVar[str] = "svc"

    @property
    def classes_(self) -> np.ndarray:
        """The class (K,) of each column of `predict_proba`."""
        return np.array(self.classes)

    @property
    def column_names(self) -> tuple[str, ...]:
        """The training table's features, in its order."""
        return self.preprocessor.names

    def predict_proba(self, rows: Any) -> Floats:
        """Probabilities (n_rows, K)."""
        # The readers are slow to import, and the stages that make a model have no use for them.
        from tarazu.corpus.cells import read_cells
        from tarazu.corpus.numeric import require_columns

        records, columns = self._records(rows), self.preprocessor.columns
        if not records.rows:
            return np.empty((0, len(self.classes)))
        require_columns(records, columns)
        cells = read_cells(records, columns, infer_types=False)
        return self.probabilities(self.preprocessor.transform(*cells))

    def predict(self, rows: Any) -> np.ndarray:
        """The most probable class (n_rows,), as text."""
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def score(self, rows: Any, labels: Any) -> float:
        """The accuracy against `labels` (n_rows,), in which 1, 1.0 and "1" are one class."""
        from tarazu.corpus.labels import class_key

        predicted, truth = self.predict(rows).tolist(), list(map(cell_text, labels))
        if len(truth) != len(predicted) or not truth:
            raise InputError(f"There are {len(predicted)} rows and {len(truth)} labels to score.")
        pairs = zip(predicted, truth, strict=True)
        return sum(class_key(ours) == class_key(true) for ours, true in pairs) / len(truth)

    def probabilities(self, features: Floats) -> Floats:
        """Probabilities (n_rows, K) of `features`, as the preprocessor gives them."""
        return self.coupling.predict_proba(self.machine.decision_function(features))

    def save(self, path: str | Path) -> None:
        """Write a file that `tarazu.load` opens."""
        storage.save(Path(path), self)

    def __repr__(self) -> str:
        return f"<{self.name}, trained on {self.trained_on}, {len(self.classes)} classes>"

    def _records(self, rows: Any) -> Records:
        if hasattr(rows, "columns"):
            count, cells = len(rows), {str(name): own.tolist() for name, own in rows.items()}
        elif isinstance(rows, Sequence) and all(isinstance(row, Mapping) for row in rows):
            names = dict.fromkeys(name for row in rows for name in row)
            count, cells = len(rows), {str(n): [row.get(n) for row in rows] for n in names}
        else:
            array = np.asarray(rows, object)
            if array.shape[1:] != (len(self.column_names),):
                raise InputError(
                    f"The rows have shape {array.shape}. Pass a DataFrame, a list of dicts, or an"
                    f" array of shape (rows, {len(self.column_names)})."
                )
            count, cells = len(array), dict(zip(self.column_names, array.T.tolist(), strict=True))
        return Records("The input", list(map(str, range(count))), cells, cells.__getitem__)
