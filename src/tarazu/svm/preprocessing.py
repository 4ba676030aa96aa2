"""Imputation, standardisation and one-hot encoding, fitted by scikit-learn and kept as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.corpus.table import Column
from tarazu.errors import InputError, some_of

MAX_CATEGORIES = 100  # of one column. Rarer ones count as unseen.
# A row is out of range at this many times the farthest training row's distance from the mean.
_RANGE_FACTOR = 2


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """What turns a table's values into the SVC's features.

    Attributes:
        names: All the training table's features, those left out included.
        numeric: The numeric columns. `medians`, `means` and `scales` have a value for each.
        flagged: Which of them had missing cells in training, and so get an indicator.
        text: The text columns, each with the categories that get an indicator.
        radius: The largest norm of a training row's standardised numbers. None before format 4.
    """

    names: tuple[str, ...]
    numeric: tuple[Column, ...]
    medians: Floats
    means: Floats
    scales: Floats
    flagged: Ints
    text: tuple[Column, ...]
    radius: float | None = None

    @property
    def columns(self) -> tuple[Column, ...]:
        """The columns that are read."""
        return self.numeric + self.text

    @classmethod
    def unscaled(cls, values: Floats, columns: tuple[Column, ...]) -> Self:
        """Leave numeric `values` (n_rows, n_columns) as they are."""
        names, zeros = tuple(column.name for column in columns), np.zeros(len(columns))
        return cls(names, columns, np.median(values, axis=0), zeros, zeros + 1, np.arange(0), ())

    @classmethod
    def fit(
        cls, values: Floats, columns: Sequence[Column], y: Ints, tell: Callable[[str], object]
    ) -> Self:
        """Fit to training `values` (n_rows, n_columns) with class codes `y` (n_rows,).

        `tell` hears of each column that is left out.
        """
        from sklearn.impute import SimpleImputer
        from sklearn.preprocessing import StandardScaler

        numeric, text, left_out = [], [], []
        for at, column in enumerate(columns):
            if reason := _reason_to_leave_out(values[:, at], column, y):
                left_out.append(f'"{column.name}" ({reason})')
            elif column.categories:
                kept = _common_codes(values[:, at])
                text.append(replace(column, categories=tuple(column.categories[c] for c in kept)))
            else:
                numeric.append(at)
        if not numeric and not text:
            raise InputError(f"no column is left to learn from: {some_of(left_out, 20)}.")
        if left_out:
            tell(f"Left out {some_of(left_out, 20)}.")
        names, nothing = tuple(column.name for column in columns), np.empty(0)
        if not numeric:
            return cls(names, (), nothing, nothing, nothing, np.arange(0), tuple(text))
        numbers, imputer = values[:, numeric], SimpleImputer(strategy="median")
        scaler = StandardScaler(copy=False)
        standardised = scaler.fit_transform(imputer.fit_transform(numbers))
        return cls(
            names=names,
            numeric=tuple(columns[at] for at in numeric),
            medians=imputer.statistics_,
            means=scaler.mean_,
            scales=scaler.scale_,
            flagged=np.flatnonzero(np.isnan(numbers).any(axis=0)),
            text=tuple(text),
            radius=float(np.linalg.norm(standardised, axis=1).max()),
        )

    def transform(self, values: Floats, columns: Sequence[Column]) -> Floats:
        """Features (n_rows, n_features) of `values`, whose `columns` are matched by name.

        A category that training did not keep sets none of its column's indicators.
        """
        places = {column.name: at for at, column in enumerate(columns)}
        numbers = values[:, [places[column.name] for column in self.numeric]]
        missing = np.isnan(numbers)
        standardised = (np.where(missing, self.medians, numbers) - self.means) / self.scales
        blocks = [standardised, missing[:, self.flagged]]
        for column in self.text:
            at = places[column.name]
            codes = {category: code for code, category in enumerate(columns[at].categories)}
            blocks.append(values[:, [at]] == [codes.get(c, -1) for c in column.categories])
        return np.ascontiguousarray(np.hstack(blocks))

    def out_of_range(self, features: Floats) -> Mask:
        """(n_rows,) which of `transform`'s rows lie far beyond training's, as in other units.

        An RBF kernel scores all such rows alike, by its intercept, which may look sure.
        """
        with np.errstate(over="ignore"):
            norms = np.linalg.norm(features[:, : len(self.numeric)], axis=1)
        return norms > _RANGE_FACTOR * (self.radius or np.inf)

    @property
    def always_filled(self) -> Mask:
        """For each of `columns`, whether training met too few missing cells to learn about them."""
        numeric = np.isin(np.arange(len(self.numeric)), self.flagged, invert=True)
        return np.array([*numeric, *("" not in column.categories for column in self.text)])


def _common_codes(codes: Floats) -> Ints:
    """The commonest categories, of those that occur more than once."""
    counts = np.bincount(codes.astype(int))
    commonest = np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]
    return np.sort(commonest[counts[commonest] > 1])


def _reason_to_leave_out(values: Floats, column: Column, y: Ints) -> str | None:
    filled = values[values > 0] if column.categories else values[~np.isnan(values)]
    if not len(filled):
        return "empty in the training rows"
    if column.categories and 2 * len(np.unique(filled)) > len(filled):
        return "ids or free text"
    if not column.named and len(y) >= 20:
        distinct, codes = np.unique(values, return_inverse=True)
        classes = y.max() + 1
        if len(distinct) == classes == len(np.unique(codes * classes + y)):
            return "the label under another name; table.features can keep it"
    return None
