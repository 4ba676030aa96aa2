"""Structured matrix scaling (arXiv 2511.03685): a K×K map and a bias, held near the identity."""

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.softmax import cross_entropy, smoothed_targets
from tarazu.calibration.solvers import Evaluation, LinearMap, conjugate_gradients, minimise

_TOLERANCE = 1e-7  # On the mean log loss, which is reported to four decimals.


def fit_matrix(logits: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Fit softmax(logits @ matrix + bias) to log probabilities (n, K) that are already tempered.

    Against the summed log loss, the bias and the diagonal's distance from 1 carry an L2 weight
    of K, and the other entries K(K−1). Returns the matrix (K, K) and the bias (K,).
    """
    n, classes = logits.shape
    # The bias is the last row of the coefficients.
    inputs = np.column_stack([logits, np.ones(n)])
    targets = smoothed_targets(logits, y)
    identity = np.eye(classes + 1, classes)
    l2_penalty = np.full(identity.shape, classes * (classes - 1) / n)
    l2_penalty[identity == 1] = l2_penalty[-1] = classes / n
    # The Hessian only steers the search, so single precision costs the result nothing.
    single_inputs = inputs.astype(np.float32)

    def objective(coefficients: Floats) -> Evaluation:
        loss, probabilities = cross_entropy(inputs @ coefficients, targets)
        change = coefficients - identity

        def derivatives() -> tuple[Floats, Floats]:
            gradient = inputs.T @ (probabilities - targets) / n + l2_penalty * change
            single = single_inputs, probabilities.astype(np.float32), l2_penalty
            return gradient, _solve(_hessian(*single), _preconditioner(*single), -gradient)

        return loss + float(np.sum(l2_penalty * change**2)) / 2, derivatives

    coefficients, _ = minimise(objective, identity, _TOLERANCE)
    return coefficients[:-1], coefficients[-1]


def _hessian(inputs: Floats, probabilities: Floats, l2_penalty: Floats) -> LinearMap:
    """The Hessian-vector product. The Hessian itself has K⁴ entries."""

    def matvec(direction: Floats) -> Floats:
        moves = inputs @ direction.astype(inputs.dtype)
        moves -= np.einsum("nk,nk->n", moves, probabilities)[:, None]
        moves *= probabilities
        return inputs.T @ moves / len(inputs) + l2_penalty * direction

    return matvec


def _preconditioner(inputs: Floats, probabilities: Floats, l2_penalty: Floats) -> LinearMap:
    """A block-diagonal preconditioner: each class's block is taken as diagonal plus rank one.

    Log probabilities share a large mean, which a plain diagonal would miss.
    """
    weights = probabilities * (1 - probabilities) / len(inputs)
    sums = (inputs.T @ weights).astype(float)
    means = sums / np.sqrt(sums[-1] + np.finfo(float).tiny)
    diagonal = np.maximum((inputs**2).T @ weights - means**2, 0) + l2_penalty
    scaled = means / diagonal
    damping = 1 + (means * scaled).sum(axis=0)
    return lambda v: v / diagonal - scaled * (scaled * v).sum(axis=0) / damping  # Sherman–Morrison


def _solve(hessian: LinearMap, preconditioner: LinearMap, target: Floats) -> Floats:
    """The coefficients are one system, which is solved only as far as a Newton step needs."""

    def on_column(apply: LinearMap) -> LinearMap:
        return lambda column: apply(column.reshape(target.shape)).reshape(-1, 1)

    b = target.reshape(-1, 1)
    x = conjugate_gradients(on_column(hessian), b, b.size, 0.1, on_column(preconditioner))
    return x.reshape(target.shape)
