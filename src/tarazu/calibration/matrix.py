"""Structured matrix scaling (arXiv 2511.03685): a K×K map and a bias, held near a temperature."""

from collections.abc import Callable

import numpy as np

from tarazu.calibration.softmax import cross_entropy, rival_targets
from tarazu.runtime.arrays import Floats, Ints
from tarazu.svm.newton import Evaluation, minimise


def fit_matrix(logits: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Fit softmax(logits @ matrix + bias) to log probabilities (n, K) that are already tempered.

    Against the summed log loss, the bias and the diagonal's distance from 1 carry an L2 weight
    of K, and the other entries K(K−1).
    """
    n, classes = logits.shape
    inputs = np.column_stack([logits, np.ones(n)])
    squares = inputs**2
    targets = rival_targets(logits, y)
    # The bias is the last row of the coefficients.
    identity = np.eye(classes + 1, classes)
    stiffness = np.full(identity.shape, classes * (classes - 1) / n)
    stiffness[identity == 1] = stiffness[-1] = classes / n

    def objective(coefficients: Floats) -> Evaluation:
        loss, probabilities = cross_entropy(inputs @ coefficients, targets)
        change = coefficients - identity

        def times_hessian(direction: Floats) -> Floats:
            moves = inputs @ direction
            moves -= np.einsum("nk,nk->n", moves, probabilities)[:, None]
            moves *= probabilities
            return inputs.T @ moves / n + stiffness * direction

        def derivatives() -> tuple[Floats, Floats]:
            gradient = inputs.T @ (probabilities - targets) / n + stiffness * change
            diagonal = squares.T @ (probabilities * (1 - probabilities)) / n + stiffness
            return gradient, _conjugate_gradients(times_hessian, diagonal, -gradient)

        return loss + float(np.sum(stiffness * change**2)) / 2, derivatives

    coefficients, _ = minimise(objective, identity)
    return coefficients[:-1], coefficients[-1]


def _conjugate_gradients(
    times_hessian: Callable[[Floats], Floats], diagonal: Floats, residual: Floats
) -> Floats:
    """Solve H x = residual as closely as a Newton step needs. H, with K⁴ entries, is not formed."""
    solution = np.zeros_like(residual)
    direction = residual / diagonal
    size = first_size = np.vdot(residual, direction)
    for _ in range(residual.size):
        if size <= 1e-3 * first_size:
            break
        bent = times_hessian(direction)
        length = size / np.vdot(direction, bent)
        solution += length * direction
        residual = residual - length * bent
        size, previous = np.vdot(residual, residual / diagonal), size
        direction = residual / diagonal + size / previous * direction
    return solution
