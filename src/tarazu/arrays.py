"""The arrays that pass between packages, and the check that a caller's numbers make one."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tarazu.errors import InputError

type Floats = NDArray[np.floating]
type Ints = NDArray[np.integer]
type Mask = NDArray[np.bool_]


def finite_floats(values: Any, name: str) -> Floats:
    """`values` as a float64 array with no NaN or infinity. Errors call it `name`."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers ({error}).") from error
    finite = np.isfinite(array)
    if not finite.all():
        place = np.argwhere(~finite)[0].tolist()
        raise not_finite(name, place, array[*place])
    return array


def not_finite(name: str, place: list[int], value: float) -> InputError:
    """The error for `value`, a NaN or infinity at the index `place` of the array `name`."""
    return InputError(f"{name}{place} is {value}. Fill it with a number, or drop that row.")


def with_values(matrix: Any, values: Floats) -> Any:
    """A CSR or CSC matrix with other values in the same places."""
    other = copy(matrix)  # its constructor would check the places again
    other.data = values
    return other


def unit_rows(rows: Floats) -> Floats:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-30)


def find_sorted(table: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """The positions in `keys` of those that the ascending `table` has, and theirs in `table`."""
    places = table.searchsorted(keys)
    found = (table.take(places, mode="clip") == keys).nonzero()[0] if len(table) else places[:0]
    return found, places.take(found)


def largest(values: Floats | Ints, count: int) -> Mask:
    """Which are the `count` largest of `values`. Of equal ones, the earlier are."""
    if count >= len(values):
        return np.ones(len(values), bool)
    least = np.partition(values, -count)[-count] if count else np.inf
    ties = values == least
    return (values > least) | (ties & (ties.cumsum() <= count - np.sum(values > least)))
