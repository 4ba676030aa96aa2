"""Per-row predictions on held-out rows, as a CSV file that is small enough for git.

    id (format 2),group,split,label,predicted,p:economy,p:sport
    9f2c41d07be3a1c8,,validation,sport,sport,0.0312,0.9688

`group` is empty, or names the first row of the same set of near-duplicates. The file holds no
article text. Where it would pass `MOST_BYTES`, the `p:` columns give way to one that is described
in `tarazu.evaluation.cut`, whose header holds the `Layout` and the classes as JSON. Format 1 is
format 2 without that column.
"""

import csv
import io
import json
import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError
from tarazu.evaluation import cut
from tarazu.evaluation.metrics import SMALLEST_PROBABILITY, Metrics, summary
from tarazu.files import unescape_cell, write_csv

# The version sits in the header because DVC's plots cannot skip a comment line.
FORMAT_VERSION = 2
# Eleven classifiers and the other reports then stay under 15 MB.
MOST_BYTES = 1_200_000
_COLUMNS = ("group", "split", "label", "predicted")
_CLASS_PREFIX, _CUT_PREFIX = "p:", "cut:"
# Significant digits rather than decimals, since log loss depends on the smallest values.
_DIGITS = 5
_SAMPLED_ROWS = 200
_ARRAY_TYPES = {"ids": str, "groups": None, "splits": str, "y": np.int64, "probabilities": float}
_INITIALS = {"validation": "v", "test": "t"}


class Layout(NamedTuple):
    """How much a file spells out."""

    kept: int | None = None  # the likeliest classes of each row; None is all, in `p:` columns
    packed: bool = False  # classes and groups by number, and splits by initial
    base64: bool = False  # ids in 11 characters, not 16


@dataclass(frozen=True, eq=False)
class Predictions:
    """One run's held-out rows. Lists are accepted for the arrays, and ids are kept as text."""

    ids: np.ndarray
    groups: Ints  # near-duplicates share a number
    splits: np.ndarray  # "validation" or "test"
    y: Ints  # indices into `classes`
    probabilities: Floats  # (n, K)
    classes: tuple[str, ...]
    kept: int | None = None  # if set, only the label and this many classes have their own value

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
        """The rows of one split: "validation" or "test"."""
        return self[self.splits == split]

    def summary(self, metrics: Metrics) -> dict[str, float | None]:
        """Each metric on these rows, rounded as reports show it."""
        return summary(self.y, self.probabilities, metrics)

    def summary_by_split(self, metrics: Metrics) -> dict[str, Any]:
        """The `summary` of the validation rows, and that of the test rows."""
        return {split: self.on(split).summary(metrics) for split in _INITIALS}

    def cut(self, kept: int) -> Self:
        """These rows as a file would hold them that keeps the `kept` likeliest classes."""
        if kept >= (self.kept or len(self.classes)):
            return self
        return replace(self, probabilities=cut.cut(self.y, self.probabilities, kept), kept=kept)

    def write(self, path: Path) -> Layout:
        """Write and return the fullest layout of about `MOST_BYTES`, or else the smallest."""
        every, hashes = len(self) // _SAMPLED_ROWS + 1, self.ids.tolist()
        base64 = all(re.fullmatch("[0-9a-f]{16}", id_) for id_ in hashes)
        most = self.kept or len(self.classes)
        # The AUC of two classes needs both values, since one of them may round to 1.
        packed = (5, 3, 2) if len(self.classes) == 2 else (5, 3, 2, 1)
        layouts = [Layout(min(kept, most)) for kept in (10, 5)]
        layouts += [Layout(min(kept, most), True, base64) for kept in packed]
        for layout in layouts if self.kept else [Layout(), *layouts]:
            header, *rows = (len(",".join(r).encode()) + 1 for r in self._rows(layout, every))
            if header + every * sum(rows) <= MOST_BYTES:
                break
        write_csv(path, self._rows(layout, 1))
        return layout

    def _rows(self, layout: Layout, every: int) -> list[Any]:
        """The header, then every `every`-th row."""
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        leaders = first[group].astype(str) if layout.packed else self.ids[first[group]]
        leaders = np.where(first[group] == np.arange(len(self)), "", leaders)[::every].tolist()
        run = self[np.arange(0, len(self), every)]
        ids, splits = run.ids.tolist(), run.splits.tolist()
        if layout.base64:
            ids = [b64encode(bytes.fromhex(id_), b"._").decode()[:-1] for id_ in ids]
        if layout.packed:
            splits = [_INITIALS.get(split, split) for split in splits]
        if layout.kept:
            about = json.dumps(layout._asdict() | {"classes": self.classes}, ensure_ascii=False)
            header = [_CUT_PREFIX + about]
            values = [[cell] for cell in cut.to_cells(run.y, run.probabilities, layout.kept)]
        else:
            header = [_CLASS_PREFIX + name for name in self.classes]
            values = [[f"{p:.{_DIGITS}g}" for p in r] for r in _rounded(run.probabilities).tolist()]
        names = _class_names(self.classes, layout)
        labels = ([names[k] for k in codes] for codes in (run.y, run.probabilities.argmax(axis=1)))
        rows = zip(ids, leaders, splits, *labels, values, strict=True)
        header = [f"id (format {FORMAT_VERSION})", *_COLUMNS, *header]
        return [header, *([*fixed, *cells] for *fixed, cells in rows)]

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Load a predictions file of any format up to `FORMAT_VERSION`."""
        return cls.parse(Path(path).read_bytes(), str(path))

    @classmethod
    def parse(cls, content: bytes, name: str = "The predictions file") -> Self:
        """Load a file's `content`. Errors call it `name`."""
        version = re.match(rb"id \(format (\d{1,9})\)", content)
        if version and int(version[1]) > FORMAT_VERSION:
            raise InputError(
                f"{name} was written in format {int(version[1])} by a newer tarazu. This one reads"
                f" formats up to {FORMAT_VERSION}: upgrade it."
            )
        csv.field_size_limit(max(len(content), csv.field_size_limit()))  # one cell lists classes
        try:
            header, *rows = csv.reader(io.StringIO(content.decode(), newline=""))
            if not version or tuple(header[1:5]) != _COLUMNS or {*map(len, rows)} - {len(header)}:
                raise ValueError("the columns differ")
            return cls._from_rows(header, rows)
        except (ValueError, LookupError, TypeError, OverflowError, csv.Error) as error:
            raise InputError(
                f"{name} is damaged, or holds a merge conflict. Run `dvc repro` to write it again."
            ) from error

    @classmethod
    def _from_rows(cls, header: list[str], rows: list[list[str]]) -> Self:
        if header[5].startswith(_CUT_PREFIX):
            about = dict(json.loads(header[5].removeprefix(_CUT_PREFIX)))
            classes, layout = tuple(about.pop("classes")), Layout(**about)
        else:
            classes, layout = tuple(c.removeprefix(_CLASS_PREFIX) for c in header[5:]), Layout()
        ids, leaders, splits, *labels = ([unescape_cell(row[k]) for row in rows] for k in range(5))
        codes = {name: code for code, name in enumerate(_class_names(classes, layout))}
        y, predicted = (np.array([codes[name] for name in names], np.int64) for names in labels)
        if layout.kept:
            cells = [row[5] for row in rows]
            values = cut.from_cells(cells, y, predicted, layout.kept, len(classes))
        else:
            values = np.array([row[5:] for row in rows], float).reshape(len(rows), len(classes))
        totals = values.sum(axis=1, keepdims=True)
        if not ((values >= 0).all() and (np.abs(totals - 1) < 0.01).all()):
            raise ValueError("a row does not hold probabilities")
        if layout.base64:
            ids = [b64decode(f"{id_}=", b"._", validate=True).hex() for id_ in ids]
        if layout.packed:
            spelt = {initial: split for split, initial in _INITIALS.items()}
            splits = [spelt.get(split, split) for split in splits]
            leaders = [leader and ids[int(leader)] for leader in leaders]
        leaders = [leader or id_ for leader, id_ in zip(leaders, ids, strict=True)]
        return cls(
            ids=np.array(ids, str),
            groups=np.unique(np.array(leaders, str), return_inverse=True)[1],
            splits=np.array(splits, str),
            y=y,
            # Dividing restores the order of values that were rounded to 1.
            probabilities=values / totals,
            classes=classes,
            kept=layout.kept if layout.kept and layout.kept < len(classes) - 1 else None,
        )


def as_stored(probabilities: Floats) -> Floats:
    """`probabilities` (n, K) as they are read back from a file that keeps every class."""
    values = _rounded(probabilities)
    return values / values.sum(axis=1, keepdims=True)


def _class_names(classes: tuple[str, ...], layout: Layout) -> tuple[str, ...]:
    return tuple(map(str, range(len(classes)))) if layout.packed else classes


def _rounded(probabilities: Floats) -> Floats:
    """Round to `_DIGITS` significant digits without changing any row's most probable class."""
    floored = np.maximum(probabilities, SMALLEST_PROBABILITY)
    unit = 10.0 ** (np.floor(np.log10(floored)) + 1 - _DIGITS)
    values = np.where(probabilities < SMALLEST_PROBABILITY, 0, np.round(floored / unit) * unit)
    top = probabilities.argmax(axis=1)
    for row in np.flatnonzero(values.round(12).argmax(axis=1) != top):
        values[row, top[row]] *= 1 + 10.0 ** (1 - _DIGITS)
    return values
