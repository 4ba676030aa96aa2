"""Kernel values between support vectors and rows, one cache-sized tile at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.svm.inputs import Rows, as_csr, as_dense, is_sparse, squared_norms

# A span of the support vectors -> its values (span, rows) against one block of rows.
type Tiles = Callable[[slice], Floats]

TILE_SIZE = 98_304  # 768 KiB of float64, which fits a core's own cache.
# Sparse vectors this full are quicker as dense ones, and not many times larger.
_DENSE_FROM = 0.1
_SMALL_PRODUCT = 10**6  # Up to this many multiplications, OpenBLAS skips copying its operands.
_LOG2_E = float(np.log2(np.e))
_NEGLIGIBLE_EXPONENT = -100  # Of 2.


class DotKernel:
    """The linear, polynomial and sigmoid kernels: functions of a dot product."""

    def __init__(self, vectors: Rows, name: str, gamma: float, coef0: float, degree: int) -> None:
        self.vectors = _dense_if_full(vectors)
        self.name, self.gamma, self.coef0, self.degree = name, gamma, coef0, degree
        self.sparse_products = _SparseProducts(self.vectors) if is_sparse(self.vectors) else None

    def against(self, rows: Rows) -> Tiles:
        """The kernel's values against `rows` (n, d)."""
        if self.sparse_products:
            products = self.sparse_products.against(as_csr(rows))
        else:
            products = partial(_dense_products, self.vectors, as_dense(rows).T)
        return (
            products if self.name == "linear" else lambda span: self._nonlinearity(products(span))
        )

    def _nonlinearity(self, products: Floats) -> Floats:
        products *= self.gamma
        products += self.coef0
        if self.name == "sigmoid":
            return np.tanh(products, out=products)
        power = np.ones_like(products)
        for _ in range(self.degree):  # Many times quicker than `**` on negative numbers.
            power *= products
        return power


class RbfKernel:
    """exp(−γ‖s − x‖²), from the expansion ‖s‖² − 2 s·x + ‖x‖² wherever that is accurate.

    `tolerance` is the relative error allowed in a kernel value.
    """

    def __init__(self, vectors: Rows, gamma: float, tolerance: float) -> None:
        self.vectors = _dense_if_full(vectors)
        self.rate = gamma * _LOG2_E  # exp2 is quicker than exp.
        form = _SparseExpansion if is_sparse(self.vectors) else _DenseExpansion
        self.expansion = form(self.vectors, self.rate)
        # The expansion rounds off a few units in the last place of γ‖x‖². While that term is
        # small, taking differences would round off as much.
        self.rounding = 4 * np.finfo(float).eps * np.sqrt(_longest_row(self.vectors))
        self.safe_norm = max(tolerance / self.rounding, 16)

    def against(self, rows: Rows) -> Tiles:
        """The kernel's values against `rows` (n, d)."""
        rows = as_csr(rows) if is_sparse(self.vectors) else as_dense(rows)
        exponents, norms = self.expansion.against(rows)
        largest = norms.max()

        def tile(span: slice) -> Floats:
            values = exponents(span)
            if not largest <= self.safe_norm:
                self._redo_exactly(values, self.vectors[span], rows, norms)
            if not largest <= -_NEGLIGIBLE_EXPONENT:  # Far rows: exp2 is slow when it underflows.
                np.maximum(values, 5 * _NEGLIGIBLE_EXPONENT, out=values)
            return np.exp2(values, out=values)

        return tile

    def _redo_exactly(self, exponents: Floats, vectors: Rows, rows: Rows, norms: Floats) -> None:
        """Take true differences for the pairs that are far from the centre but near each other."""
        cutoff = _NEGLIGIBLE_EXPONENT - 100 * self.rounding * norms
        cutoff[norms <= self.safe_norm] = np.inf
        # Negated, so that a NaN left by an overflow is redone too.
        pairs = np.flatnonzero(~(exponents < cutoff))
        step = 1 + TILE_SIZE // (_longest_row(vectors) + _longest_row(rows))
        for start in range(0, len(pairs), step):
            i, j = np.divmod(pairs[start : start + step], len(norms))
            exponents[i, j] = -self.rate * squared_norms(vectors[i] - rows[j])


class _DenseExpansion:
    """Centres the data, and adds two columns so that one product gives the whole exponent."""

    def __init__(self, vectors: Floats, rate: float) -> None:
        # The median, so that one outlier does not put every other row far from the centre.
        self.centre, self.rate = np.median(vectors[:: 1 + len(vectors) // 64], axis=0), rate
        centred = vectors - self.centre
        norms = rate * squared_norms(centred)
        self.terms = np.column_stack([2 * rate * centred, -norms, np.full(len(norms), -1.0)])

    def against(self, rows: Floats) -> tuple[Tiles, Floats]:
        terms = np.empty((rows.shape[1] + 2, len(rows)))
        centred = np.subtract(rows.T, self.centre[:, None], out=terms[:-2])
        terms[-2] = 1
        terms[-1] = norms = self.rate * squared_norms(centred.T)
        return partial(_dense_products, self.terms, terms), norms


class _SparseExpansion:
    """Leaves the data where it is, since centring would fill in the zeros."""

    def __init__(self, vectors: Rows, rate: float) -> None:
        self.products, self.rate = _SparseProducts(2 * rate * vectors), rate
        self.norms = rate * squared_norms(vectors)[:, None]

    def against(self, rows: Rows) -> tuple[Tiles, Floats]:
        products, norms = self.products.against(rows), self.rate * squared_norms(rows)
        return lambda span: products(span) - self.norms[span] - norms, norms


class _SparseProducts:
    """Dot products over just the columns that the vectors use, so that width costs nothing."""

    def __init__(self, vectors: Rows) -> None:
        self.columns: Ints = np.union1d(vectors.indices, [0])
        self.vectors = self._used_columns(vectors)

    def against(self, rows: Rows) -> Tiles:
        transposed = self._used_columns(rows).T.tocsr()
        return lambda span: (self.vectors[span] @ transposed).toarray()

    def _used_columns(self, rows: Rows) -> Rows:
        places = np.searchsorted(self.columns[:-1], rows.indices)
        data = rows.data * (self.columns[places] == rows.indices)
        return type(rows)((data, places, rows.indptr), shape=(rows.shape[0], len(self.columns)))


def _dense_products(vectors: Floats, columns: Floats, span: slice) -> Floats:
    vectors, (width, count) = vectors[span], columns.shape
    height = _SMALL_PRODUCT // columns.size // 6 * 6  # Its registers hold six rows at once.
    if not 12 <= height < len(vectors):
        return vectors @ columns
    products, whole = np.empty((len(vectors), count)), len(vectors) // height * height
    slabs = vectors[:whole].reshape(-1, height, width)
    np.matmul(slabs, columns, out=products[:whole].reshape(-1, height, count))
    np.matmul(vectors[whole:], columns, out=products[whole:])
    return products


def _dense_if_full(vectors: Rows) -> Rows:
    count, width = vectors.shape
    return as_dense(vectors) if vectors.size >= _DENSE_FROM * count * width else vectors


def _longest_row(rows: Rows) -> int:
    """The most numbers that one row stores, and at least 1."""
    return int(np.diff(rows.indptr).max(initial=1)) if is_sparse(rows) else rows.shape[1]
