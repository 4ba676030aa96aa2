"""Conjugate gradients, for systems whose matrix is too large to form."""

from collections.abc import Callable

import numpy as np

from tarazu.arrays import Floats

type LinearMap = Callable[[Floats], Floats]


def column_dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("nc,nc->c", first, second, dtype=float)


def solve_columns(
    times: LinearMap,
    targets: Floats,
    max_steps: int,
    tolerance: float,
    rough_inverse: LinearMap = lambda residual: residual,
) -> Floats:
    """Solve `times(x) = targets` (n, c): each column is a positive definite system of its own.

    A column stops once its residual is `tolerance` times as long as at the start.
    """
    solution, residual = np.zeros_like(targets), targets.copy()
    direction = rough_inverse(targets)
    size = column_dots(residual, direction)
    small_enough, active = tolerance**2 * size, size > 0

    def ratio(top: Floats, bottom: Floats) -> Floats:
        shares = np.divide(top, bottom, out=np.zeros_like(top), where=active & (bottom > 0))
        return shares.astype(targets.dtype)

    for _ in range(max_steps):
        if not active.any():
            break
        bent = times(direction)
        length = ratio(size, column_dots(direction, bent))
        solution += length * direction
        residual -= length * bent
        eased = rough_inverse(residual)
        size, previous = column_dots(residual, eased), size
        active &= size > small_enough
        direction = eased + ratio(size, previous) * direction
    return solution
