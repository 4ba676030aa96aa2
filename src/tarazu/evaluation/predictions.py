"""Per-row predictions on held-out rows, as a CSV file that is small enough for git.

    id (format 1),group,split,label,predicted,p:economy,p:sport
    9f2c41d07be3a1c8,,validation,sport,sport,0.0312,0.9688

`group` is empty, or the id of the first row of the same set of near-duplicates. The file holds
no article text.
"""

import csv
import io
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError
from tarazu.evaluation.metrics import SMALLEST_PROBABILITY
from tarazu.files import unescape_cell, write_csv

# The version sits in the header because DVC's plots cannot skip a comment line.
FORMAT_VERSION = 1
_COLUMNS = (f"id (format {FORMAT_VERSION})", "group", "split", "label", "predicted")
_CLASS_PREFIX = "p:"
# Significant digits rather than decimals, since log loss depends on the smallest values.
_DIGITS = 5
_ARRAY_TYPES = {"ids": str, "groups": None, "splits": str, "y": np.int64, "probabilities": float}


@dataclass(frozen=True, eq=False)
class Predictions:
    """One run's held-out rows. Lists are accepted for the arrays, and ids are kept as text."""

    ids: np.ndarray
    groups: Ints  # near-duplicates share a number
    splits: np.ndarray  # "validation" or "test"
    y: Ints  # indices into `classes`
    probabilities: Floats  # (n, K)
    classes: tuple[str, ...]

    def __post_init__(self) -> None:
        for name, dtype in _ARRAY_TYPES.items():
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype))
        object.__setattr__(self, "classes", tuple(map(str, self.classes)))

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Ints | Mask) -> Self:
        arrays = {name: getattr(self, name)[rows] for name in _ARRAY_TYPES}
        return replace(self, **arrays)

    def on(self, split: str) -> Self:
        return self[self.splits == split]

    def write(self, path: Path) -> None:
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        leaders = np.where(first[group] == np.arange(len(self)), "", self.ids[first[group]])
        predicted = self.probabilities.argmax(axis=1)
        columns = self.ids, leaders, self.splits, self.y, predicted, _rounded(self.probabilities)
        rows = (
            [id_, leader, split, self.classes[label], self.classes[guess], *map(_cell, values)]
            for id_, leader, split, label, guess, values in zip(
                *(column.tolist() for column in columns), strict=True
            )
        )
        write_csv(path, [[*_COLUMNS, *(_CLASS_PREFIX + name for name in self.classes)], *rows])

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(path.read_bytes(), str(path))

    @classmethod
    def parse(cls, content: bytes, name: str = "The predictions file") -> Self:
        version = re.match(rb"id \(format (\d{1,9})\)", content)
        if version and int(version[1]) > FORMAT_VERSION:
            raise InputError(
                f"{name} was written in format {int(version[1])} by a newer tarazu. This one reads"
                f" formats up to {FORMAT_VERSION}: upgrade it."
            )
        try:
            return cls._from_rows(*csv.reader(io.StringIO(content.decode(), newline="")))
        except (ValueError, LookupError, TypeError, csv.Error) as error:
            raise InputError(
                f"{name} is damaged, or holds a merge conflict. Run `dvc repro` to write it again."
            ) from error

    @classmethod
    def _from_rows(cls, header: list[str], *rows: list[str]) -> Self:
        fixed = len(_COLUMNS)
        if tuple(header[:fixed]) != _COLUMNS or any(len(row) != len(header) for row in rows):
            raise ValueError("the columns differ")
        classes = tuple(column.removeprefix(_CLASS_PREFIX) for column in header[fixed:])
        codes = {label: code for code, label in enumerate(classes)}
        values = np.array([row[fixed:] for row in rows], float).reshape(len(rows), len(classes))
        totals = values.sum(axis=1, keepdims=True)
        if not ((values >= 0).all() and (np.abs(totals - 1) < 0.01).all()):
            raise ValueError("a row does not hold probabilities")
        leaders = np.array([row[1] or row[0] for row in rows], str)
        return cls(
            ids=np.array([unescape_cell(row[0]) for row in rows], str),
            groups=np.unique(leaders, return_inverse=True)[1],
            splits=np.array([row[2] for row in rows], str),
            y=np.array([codes[unescape_cell(row[3])] for row in rows], np.int64),
            # Dividing restores the order of values that were rounded to 1.
            probabilities=values / totals,
            classes=classes,
        )


def _rounded(probabilities: Floats) -> Floats:
    """Round to `_DIGITS` significant digits without changing any row's most probable class."""
    floored = np.maximum(probabilities, SMALLEST_PROBABILITY)
    unit = 10.0 ** (np.floor(np.log10(floored)) + 1 - _DIGITS)
    values = np.where(probabilities < SMALLEST_PROBABILITY, 0, np.round(floored / unit) * unit)
    top = probabilities.argmax(axis=1)
    for row in np.flatnonzero(values.round(12).argmax(axis=1) != top):
        values[row, top[row]] *= 1 + 10.0 ** (1 - _DIGITS)
    return values


def _cell(probability: float) -> str:
    return f"{probability:.{_DIGITS}g}"
