"""Newton's method with a line search, and preconditioned conjugate gradients."""

from collections.abc import Callable

import numpy as np

from tarazu.arrays import Floats

# The loss at a point, and a way to get (gradient, Newton step) there: trial points need only
# the first.
type Evaluation = tuple[float, Callable[[], tuple[Floats, Floats]]]
type Objective = Callable[[Floats], Evaluation]
type LinearMap = Callable[[Floats], Floats]

_MAX_ITERATIONS = 100
_MAX_RESCALINGS = 60


def minimise(
    objective: Objective, start: Floats, tolerance: float = 1e-10
) -> tuple[Floats, list[float]]:
    """Return the minimum of a mean log loss, and the loss after each iteration.

    A step that promises to gain less than `tolerance` is the last, and is taken on trust.
    """
    point = start
    losses: list[float] = []
    loss, derivatives = objective(point)
    for _ in range(_MAX_ITERATIONS):
        gradient, step = derivatives()
        gain = -float(np.vdot(gradient, step))
        if gain < tolerance:
            return point + step, [*losses, loss - gain / 2]
        length, (lower, derivatives) = _line_search(objective, point, step, loss, gain)
        if not lower < loss:
            return point, [*losses, loss]
        point, loss = point + length * step, lower
        losses.append(loss)
    return point, losses


def newton_step(gradient: Floats, hessian: Floats) -> Floats:
    """Solve `hessian @ step = -gradient`, staying still along directions where the loss is flat."""
    return -least_squares(hessian, gradient[:, None], rcond=1e-12)[:, 0]


def least_squares(matrix: Floats, b: Floats, rcond: float) -> Floats:
    """Solve `matrix @ x = b` for x (m, c). The matrix is symmetric, and may be singular."""
    scale = np.sqrt(np.abs(np.diag(matrix)))[:, None]
    scale[scale == 0] = 1
    return np.linalg.lstsq(matrix / scale / scale.T, b / scale, rcond=rcond)[0] / scale


def _line_search(
    objective: Objective, point: Floats, step: Floats, loss: float, gain: float
) -> tuple[float, Evaluation]:
    """The step's length, by backtracking to the Armijo condition, and the evaluation there."""
    length, best = 1.0, objective(point + step)
    # The quadratic model promises gain / 2. More than that marks an exponential tail, where full
    # steps crawl and a few far-off scores can pass for convergence.
    in_tail = loss - best[0] > 0.6 * gain
    for _ in range(_MAX_RESCALINGS):
        if in_tail:
            further = objective(point + 2 * length * step)
            if not further[0] < best[0]:
                break
            length, best = 2 * length, further
        elif best[0] <= loss - 1e-4 * length * gain:
            break
        else:
            length /= 2
            best = objective(point + length * step)
    return length, best


def column_dots(first: Floats, second: Floats) -> Floats:
    """The dot product (c,) of each column of `first` (n, c) with that of `second`, in float64."""
    return np.einsum("nc,nc->c", first, second, dtype=float)


def conjugate_gradients(
    matvec: LinearMap,
    b: Floats,
    max_steps: int,
    tolerance: float,
    preconditioner: LinearMap = lambda r: r,
) -> Floats:
    """Solve `matvec(x) = b` for x (n, c). Each column is a positive definite system of its own.

    A column stops once its residual is `tolerance` times as long as at the start. The letters
    are the textbook's: residual r, preconditioned residual z and search direction p.
    """
    x, r, p = np.zeros_like(b), b.copy(), preconditioner(b)
    rz = column_dots(r, p)
    small_enough, active = tolerance**2 * rz, rz > 0

    def ratio(top: Floats, bottom: Floats) -> Floats:
        shares = np.divide(top, bottom, out=np.zeros_like(top), where=active & (bottom > 0))
        return shares.astype(b.dtype)

    for _ in range(max_steps):
        if not active.any():
            break
        Ap = matvec(p)
        alpha = ratio(rz, column_dots(p, Ap))
        x += alpha * p
        r -= alpha * Ap
        z = preconditioner(r)
        rz, previous_rz = column_dots(r, z), rz
        active &= rz > small_enough
        p = z + ratio(rz, previous_rz) * p
    return x
