"""A weighted sum of RBF kernels as one polynomial, whose cost does not grow with the vectors.

With lengths in units of 1/√(2γ), a kernel value is e^(−‖s‖²/2) e^(−‖x‖²/2) e^(s·x). The Taylor
series of the last factor parts s from x, so the sum over s is taken once, in advance: the fast
Gauss transform. Cut after degree p, the value is out by at most (‖s‖‖x‖)ᵖ⁺¹ / (p+1)!.
"""

from collections.abc import Iterator
from math import comb

import numpy as np

from tarazu.arrays import Floats, Mask
from tarazu.parallel import one_blas_thread
from tarazu.svm.inputs import squared_norms

MAX_FEATURES = 12  # With more, even a short series has too many terms.

_MAX_DEGREE = 60
_MAX_RADIUS = 30  # No power of this overflows.
_FACTORIALS = np.cumprod([1.0, *range(1, _MAX_DEGREE + 2)])
_MAX_TERMS = 2**18
_BLOCK_SIZE = 2**17  # Monomials that stay in a core's own cache.
# What a term, a monomial and a call to NumPy cost, in the direct way's multiplications.
_TERM_WORK, _MONOMIAL_WORK, _CALL_WORK = 2, 32, 100_000
_LEAST_SAVING = 0.4  # Those costs are rough, so a narrow win may be a loss.


class Series:
    """Σᵢ weightᵢ k(vectorᵢ, x), to within `tolerance`, for rows near enough to the vectors."""

    @np.errstate(all="ignore")  # Whatever overflows is outside the radius.
    def __init__(self, vectors: Floats, gamma: float, weights: Floats, tolerance: float) -> None:
        self.centre, self.scale = np.median(vectors, axis=0), np.sqrt(2 * gamma)
        self.vectors, self.weights = self._points(vectors), weights
        powers = np.arange(1, _MAX_DEGREE + 2)
        moments = np.abs(weights) @ _norms(self.vectors)[:, None] ** powers
        # For each degree, how far from the centre it keeps within the tolerance.
        radii = (tolerance * _FACTORIALS[powers] / moments) ** (1 / powers)
        self.radii = np.minimum(radii, _MAX_RADIUS)
        self.row_work = np.array([_row_work(len(self.centre), p) for p in range(len(powers))])

    @np.errstate(all="ignore")
    def sums(self, rows: Floats, direct_work: int) -> tuple[Mask, Floats] | None:
        """Which `rows` (n, d) are within the radius (n,), and the sum for each of those.

        None where that saves little on `direct_work`, the multiplications of one row's plain sum.
        """
        sample = _norms(self._points(rows[:: 1 + len(rows) // 500]))
        covered = (sample < self.radii[:, None]).mean(axis=1) * len(rows)
        savings = covered * direct_work - (covered + len(self.vectors)) * self.row_work
        degree = int(savings.argmax())
        if not savings[degree] > _LEAST_SAVING * len(rows) * direct_work:
            return None
        points = self._points(rows)
        near = _norms(points) < self.radii[degree]
        points = points.T.compress(near, axis=1).T
        with one_blas_thread():
            coefficients = self._coefficients(degree)
            blocks = _monomial_blocks(points, 1.0, degree)
            sums = [np.einsum("in,in->n", u, coefficients @ v) for u, v in blocks]
        return near, np.concatenate(sums)

    def _points(self, rows: Floats) -> Floats:
        """The rows in the series' units, stored by column."""
        return np.subtract(rows, self.centre, order="F") * self.scale

    def _coefficients(self, degree: int) -> Floats:
        """cᵢⱼ of Σ cᵢⱼ uᵢ(x) vⱼ(x), over the monomials u and v of each half of the features.

        Keeping the halves apart leaves most of the work to one matrix product.
        """
        sums = sum(u @ v.T for u, v in _monomial_blocks(self.vectors, self.weights, degree))
        first, second = (_factorials(width, degree) for width in _halves(len(self.centre)))
        return sums / first[:, None] / second


def _monomial_blocks(
    points: Floats, weights: Floats | float, degree: int
) -> Iterator[list[Floats]]:
    """Both halves' monomials (terms, n). The first's carry weight × e^(−‖x‖²/2)."""
    half, _ = _halves(points.shape[1])
    factors = weights * np.exp(-squared_norms(points) / 2)
    step = _block_rows(points.shape[1], degree)
    for start in range(0, len(points), step):
        columns = points[start : start + step].T
        yield [
            _monomials(columns[:half], degree, factors[start : start + step]),
            _monomials(columns[half:], degree, 1),
        ]


def _monomials(
    variables: Floats, degree: int, constant: Floats | float, times: np.ufunc = np.multiply
) -> Floats:
    """`constant` times each product of up to `degree` of the variables (width, n), by degree."""
    width, count = variables.shape
    monomials = np.empty((comb(width + degree, width), count))
    monomials[0], first, end = constant, 0, 1
    for lower in range(degree):
        start, first = first, end
        for at, variable in enumerate(variables):
            # Lower-degree monomials in variables 0..at come first.
            size = comb(at + lower, lower)
            times(monomials[start : start + size], variable, out=monomials[end : end + size])
            end += size
    return monomials


def _factorials(width: int, degree: int) -> Floats:
    """For each monomial, the product of its exponents' factorials."""
    exponents = _monomials(np.eye(width), degree, 0, times=np.add)
    return _FACTORIALS[exponents.astype(int)].prod(axis=1)


def _row_work(width: int, degree: int) -> float:
    first, second = _term_counts(width, degree)
    if first * second > _MAX_TERMS:
        return np.inf
    calls = (10 + width * degree) / _block_rows(width, degree)
    return _TERM_WORK * first * second + _MONOMIAL_WORK * (2 * first + second) + _CALL_WORK * calls


def _block_rows(width: int, degree: int) -> int:
    return 1 + _BLOCK_SIZE // sum(_term_counts(width, degree))


def _term_counts(width: int, degree: int) -> list[int]:
    return [comb(half + degree, half) for half in _halves(width)]


def _halves(width: int) -> tuple[int, int]:
    return width // 2, width - width // 2


def _norms(points: Floats) -> Floats:
    return np.sqrt(squared_norms(points))
