"""Probabilities cut down to each row's likeliest classes and its label, for a large study.

A row becomes one cell, such as `9431 4:251230 611020`: the predicted class's probability, then
`CLASS:probability` for each runner-up, then the label's if it is not among those. Classes are
counted from 0, and a probability p is written as -ln(p) in steps of 0.00001, which keeps five
significant digits of any value in a few bytes.
"""

from collections.abc import Sequence

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.evaluation.metrics import SMALLEST_PROBABILITY, bin_of

_STEP = 1e-5


def cut(y: Ints, probabilities: Floats, kept: int) -> Floats:
    """`probabilities` (n, K), with all but the label and the `kept` likeliest made equal."""
    columns = np.column_stack([_likeliest(probabilities, kept), y])
    return _filled(columns, np.take_along_axis(probabilities, columns, 1), probabilities.shape[1])


def to_cells(y: Ints, probabilities: Floats, kept: int) -> list[str]:
    """One cell for each row, with its label and its `kept` likeliest classes."""
    columns = np.column_stack([_likeliest(probabilities, kept), y])
    values = np.maximum(np.take_along_axis(probabilities, columns, 1), SMALLEST_PROBABILITY)
    steps = np.round(-np.log(values) / _STEP).astype(np.int64)
    # Rounding moves no row into another bin of the ECE, and gives the likeliest class no equal.
    steps += bin_of(np.exp(-_STEP * steps)) - bin_of(values)
    steps[:, 1:] = np.maximum(steps[:, 1:], steps[:, :1] + 1)
    cells = []
    for (*codes, label), (*own, of_label) in zip(columns.tolist(), steps.tolist(), strict=True):
        others = (f" {code}:{step}" for code, step in zip(codes[1:], own[1:], strict=True))
        cells.append(f"{own[0]}{''.join(others)}{'' if label in codes else f' {of_label}'}")
    return cells


def from_cells(cells: Sequence[str], y: Ints, predicted: Ints, kept: int, size: int) -> Floats:
    """Probabilities (n, size) from `to_cells`. A damaged cell raises a ValueError."""
    text = " -1 ".join([*cells, ""]).replace(":", " ")  # -1 ends each row
    numbers = np.fromstring(text, np.int64, sep=" ")
    ends = np.flatnonzero(numbers < 0)
    if len(ends) != len(cells):
        raise ValueError("a negative number")
    starts = np.append(0, ends + 1)[:-1]
    listed = numbers.take(starts[:, None] + np.arange(2 * kept - 1), mode="clip")
    columns = np.column_stack([predicted, listed[:, 1::2], y])
    place = (columns == y[:, None]).argmax(axis=1)  # `kept` where the label is not listed
    if (ends - starts != 2 * kept - 1 + (place == kept)).any():
        raise ValueError("too many numbers, or too few")
    of_label = numbers[np.minimum(starts + 2 * place, ends - 1)]
    steps = np.column_stack([listed[:, ::2], of_label])
    return _filled(columns, np.exp(-_STEP * steps), size)


def _likeliest(probabilities: Floats, kept: int) -> Ints:
    """Class codes (n, kept), likeliest first. Of equals the first wins, as in `argmax`."""
    left, rows, codes = probabilities.copy(), np.arange(len(probabilities)), []
    for _ in range(kept):
        codes.append(left.argmax(axis=1))
        left[rows, codes[-1]] = -1
    return np.column_stack(codes)


def _filled(columns: Ints, values: Floats, size: int) -> Floats:
    """Whole rows from the likeliest `values` and the label's, last. Others share the rest."""
    known = np.full((len(values), size), np.nan)
    np.put_along_axis(known, columns, values, 1)
    missing = np.isnan(known)
    rest = (1 - np.nansum(known, axis=1)) / np.maximum(missing.sum(axis=1), 1)
    return np.where(missing, np.clip(rest, 0, values[:, -2] * (1 - _STEP))[:, None], known)
