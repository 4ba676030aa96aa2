"""Structured matrix scaling (arXiv 2511.03685): a K×K map and a bias, held near the identity."""

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.conjugate import LinearMap, solve_columns
from tarazu.calibration.newton import Evaluation, minimise
from tarazu.calibration.softmax import cross_entropy, rival_targets

_TOLERANCE = 1e-7  # On the mean log loss, which is reported to four decimals.


def fit_matrix(logits: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Fit softmax(logits @ matrix + bias) to log probabilities (n, K) that are already tempered.

    Against the summed log loss, the bias and the diagonal's distance from 1 carry an L2 weight
    of K, and the other entries K(K−1).
    """
    n, classes = logits.shape
    # The bias is the last row of the coefficients.
    inputs = np.column_stack([logits, np.ones(n)])
    targets = rival_targets(logits, y)
    identity = np.eye(classes + 1, classes)
    stiffness = np.full(identity.shape, classes * (classes - 1) / n)
    stiffness[identity == 1] = stiffness[-1] = classes / n
    # The Hessian only steers the search, so single precision costs the result nothing.
    rough_inputs = inputs.astype(np.float32)

    def objective(coefficients: Floats) -> Evaluation:
        loss, probabilities = cross_entropy(inputs @ coefficients, targets)
        change = coefficients - identity

        def derivatives() -> tuple[Floats, Floats]:
            gradient = inputs.T @ (probabilities - targets) / n + stiffness * change
            rough = rough_inputs, probabilities.astype(np.float32), stiffness
            return gradient, _solve(_hessian(*rough), _rough_inverse(*rough), -gradient)

        return loss + float(np.sum(stiffness * change**2)) / 2, derivatives

    coefficients, _ = minimise(objective, identity, _TOLERANCE)
    return coefficients[:-1], coefficients[-1]


def _hessian(inputs: Floats, probabilities: Floats, stiffness: Floats) -> LinearMap:
    """The Hessian as a product, since it has K⁴ entries."""

    def times(direction: Floats) -> Floats:
        moves = inputs @ direction.astype(inputs.dtype)
        moves -= np.einsum("nk,nk->n", moves, probabilities)[:, None]
        moves *= probabilities
        return inputs.T @ moves / len(inputs) + stiffness * direction

    return times


def _rough_inverse(inputs: Floats, probabilities: Floats, stiffness: Floats) -> LinearMap:
    """Invert each class's block as if its inputs had their means and variances but no more.

    Log probabilities share a large mean, which a plain diagonal would miss.
    """
    weights = probabilities * (1 - probabilities) / len(inputs)
    sums = (inputs.T @ weights).astype(float)
    means = sums / np.sqrt(sums[-1] + np.finfo(float).tiny)
    diagonal = np.maximum((inputs**2).T @ weights - means**2, 0) + stiffness
    scaled = means / diagonal
    damping = 1 + (means * scaled).sum(axis=0)
    return lambda v: v / diagonal - scaled * (scaled * v).sum(axis=0) / damping  # Sherman–Morrison


def _solve(hessian: LinearMap, rough_inverse: LinearMap, target: Floats) -> Floats:
    """The coefficients are one system, which is solved only as far as a Newton step needs."""

    def on_column(apply: LinearMap) -> LinearMap:
        return lambda column: apply(column.reshape(target.shape)).reshape(-1, 1)

    column = target.reshape(-1, 1)
    solution = solve_columns(on_column(hessian), column, target.size, 0.1, on_column(rough_inverse))
    return solution.reshape(target.shape)
