"""Rows, dense or sparse, and the checks that turn a caller's into float64 arrays."""

from typing import Any

import numpy as np

from tarazu.arrays import Floats, finite_floats, not_finite
from tarazu.errors import InputError

# A float64 array or a CSR array. Naming the second would import scipy for dense data too.
type Rows = Any


def is_sparse(values: Any) -> bool:
    """Whether `values` is one of scipy's sparse matrices."""
    return hasattr(values, "tocsr")


def feature_rows(X: Any, width: int, names: tuple[str, ...] | None) -> Rows:
    """`X` as finite rows (n, width), if it has the columns that a model was fitted on."""
    rows = X if is_sparse(X) else finite_floats(X, "X")
    if rows.ndim != 2 or rows.shape[1] != width:
        raise InputError(
            f"X has shape {rows.shape}, but the model was fitted on {width} features. Pass shape"
            f" (rows, {width}), even for one row."
        )
    if names and hasattr(X, "columns"):
        for given, fitted in zip(list(X.columns), names, strict=True):
            if isinstance(given, str) and given != fitted:
                raise InputError(
                    f"X has the column {given!r} where the model was fitted on {fitted!r}. Pass"
                    " the same columns in the same order."
                )
    return _finite_csr(rows) if is_sparse(rows) else rows


def as_csr(values: Any) -> Rows:
    """A float64 CSR copy, with each row's columns sorted and distinct."""
    from scipy.sparse import csr_array

    rows = csr_array(values, dtype=float, copy=True)
    rows.sum_duplicates()
    return rows


def as_dense(rows: Rows) -> Floats:
    """`rows` (n, d) as an array, with no copy if they are one."""
    return rows.toarray() if is_sparse(rows) else rows


def squared_norms(rows: Rows) -> Floats:
    """‖x‖² (n,) for each of `rows` (n, d)."""
    return (rows * rows).sum(axis=1) if is_sparse(rows) else np.einsum("ij,ij->i", rows, rows)


def _finite_csr(X: Any) -> Rows:
    if X.dtype.kind == "c":
        raise InputError(f"X must be an array of real numbers (it holds {X.dtype}).")
    rows = as_csr(X)
    finite = np.isfinite(rows.data)
    if not finite.all():
        first = finite.argmin()
        row = np.searchsorted(rows.indptr, first, side="right") - 1
        raise not_finite("X", [int(row), int(rows.indices[first])], rows.data[first])
    return rows
