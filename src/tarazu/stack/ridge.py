"""Ridge regression on one-hot targets, with an out-of-sample score for every training row."""

from functools import partial, reduce
from math import ceil
from operator import iadd

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.cross_fit import FOLDS
from tarazu.calibration.solvers import column_dots, least_squares
from tarazu.parallel import run_jobs
from tarazu.stack.features import FactoredMatrix, squared_lengths
from tarazu.stack.labels import FoldedLabels

# The closed form is cubic in rows. Past this many, conjugate gradients are quicker.
EXACT_ROWS = 1500
# A limit on steps keeps the time linear. Stopping early only adds a little regularisation.
STEPS, TOLERANCE = 12, 0.02
# A row of this many float32 is one cache line. A job costs less full than nearly full.
JOB_COLUMNS, BLOCK_COLUMNS = 16, 8
# So many of those rows stay in the cache. Unblocked, a product over 240,000 is three times as slow.
BLOCK_ROWS = 1 << 15


class GramMatrix:
    """The articles' dot products, `X @ X.T`, as an operator.

    Most features belong to one word alone, and most pairs to one article: both fold into
    diagonals. The matrices are kept by column, which leaves the scattered reads on the short side.
    """

    def __init__(self, features: FactoredMatrix) -> None:
        rows, parts = features.rows, features.parts.tocsc()
        is_shared = np.diff(parts.indptr) > 1
        private = squared_lengths(parts, ~is_shared * np.float32(1))
        shared = parts[:, is_shared.nonzero()[0]].tocsr()
        links = (np.diff(shared.indptr) > 0) | ((np.diff(rows.indptr) > 1) & (private > 0))
        units = links.nonzero()[0]
        self.diagonal = squared_lengths(rows, private * ~links)[:, None]
        self.starts = range(0, rows.shape[0], BLOCK_ROWS)
        self.blocks = [rows[start : start + BLOCK_ROWS][:, units] for start in self.starts]
        self.private = private[units, None]
        self.to_shared = shared[units].T
        self.from_shared = shared[units].tocsc()

    def dot(self, columns: Floats) -> Floats:
        """`X @ X.T @ columns`, for `columns` (n, m)."""
        pieces = zip(self.blocks, np.split(columns, self.starts[1:]), strict=True)
        by_unit = reduce(iadd, (block.T @ piece for block, piece in pieces))
        overlaps = self.from_shared @ (self.to_shared @ by_unit) if self.to_shared.nnz else 0
        by_unit *= self.private
        by_unit += overlaps
        return np.vstack([block @ by_unit for block in self.blocks]) + self.diagonal * columns


def fit_ridge(
    features: FactoredMatrix, labels: FoldedLabels, penalty: float
) -> tuple[Floats, Floats]:
    """Return the weights (n_features, K) and the held-out scores (n, K)."""
    solve = solve_leave_group_out if len(labels.y) <= EXACT_ROWS else solve_k_fold
    dual, held_out = solve(GramMatrix(features), labels, penalty)
    return features.transposed_dot(dual), held_out


def solve_leave_group_out(
    kernel: GramMatrix, labels: FoldedLabels, penalty: float
) -> tuple[Floats, Floats]:
    """Dual coefficients, and each row's scores from a fit on all the other groups.

    With H the inverse of the penalised kernel and a = H Y, leaving out a group g gives the
    residuals H[g, g]⁻¹ a[g].
    """
    identity = np.eye(len(labels.y), dtype=np.float32)
    blocks = np.hsplit(identity, range(2 * JOB_COLUMNS, len(identity), 2 * JOB_COLUMNS))
    products = np.hstack(run_jobs(kernel.dot, blocks, "Comparing articles"), dtype=float)
    # H is root.T @ root, and only its diagonal blocks are needed.
    root = _triangular_inverse(np.linalg.cholesky(products + penalty * identity))
    targets = labels.targets()
    dual = root.T @ (root @ targets)
    residuals = dual / column_dots(root, root)[:, None]
    for group in np.flatnonzero(np.bincount(labels.groups) > 1):
        rows = np.flatnonzero(labels.groups == group)
        residuals[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], dual[rows])
    return dual.astype(np.float32), (targets - residuals).astype(np.float32)


def _triangular_inverse(lower: Floats) -> Floats:
    """By halves, as matrix products. NumPy's own would treat the matrix as a full one."""
    half = len(lower) // 2
    if half < 32:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    first = inverse[:half, :half] = _triangular_inverse(lower[:half, :half])
    last = inverse[half:, half:] = _triangular_inverse(lower[half:, half:])
    inverse[half:, :half] = -last @ (lower[half:, :half] @ first)
    return inverse


def solve_k_fold(kernel: GramMatrix, labels: FoldedLabels, penalty: float) -> tuple[Floats, Floats]:
    """Dual coefficients, and each row's scores from a fit on the other folds.

    Each class of each fold, and of the whole, is one column. A fold's columns share their matrix,
    so a few at a time are solved as one block.
    """
    per_fold = ceil(labels.n_classes / BLOCK_COLUMNS)
    size = ceil(labels.n_classes / per_fold)
    folds, classes = np.divmod(np.arange((FOLDS + 1) * per_fold * size), per_fold * size)
    step = JOB_COLUMNS // size * size
    jobs = [(folds[at : at + step], classes[at : at + step]) for at in range(0, len(folds), step)]
    work = partial(_solve_job, kernel, labels, penalty)
    results = np.hstack(run_jobs(work, jobs, "Fitting ridge regression"))
    results = results.reshape(len(labels.y), FOLDS + 1, -1)[:, :, : labels.n_classes]
    return results[:, FOLDS], results[np.arange(len(labels.y)), labels.folds]


def _solve_job(
    kernel: GramMatrix, labels: FoldedLabels, penalty: float, columns: tuple[Ints, Ints]
) -> Floats:
    """For each column's fold and class: dual coefficients at its training rows, scores at the rest.

    By block conjugate gradients (O'Leary, 1980), with residuals r and search directions p.
    """
    width = len(columns[0])
    folds, classes = (np.pad(own, (0, JOB_COLUMNS - width), constant_values=-1) for own in columns)
    trains, same_fold = labels.folds[:, None] != folds, folds[:, None] == folds
    p = r = (trains & (labels.y[:, None] == classes)).astype(np.float32)
    dual, scores, small_enough = np.zeros_like(r), np.zeros_like(r), TOLERANCE**2 * r.sum(axis=0)

    def within_folds(curvature: Floats, slopes: Floats) -> Floats:
        return same_fold * least_squares(same_fold * curvature, same_fold * slopes, rcond=1e-5)

    for _ in range(STEPS):
        Kp = kernel.dot(p)
        Ap = trains * Kp + np.float32(penalty) * p
        alpha = within_folds(pAp := p.T @ Ap, p.T @ r)
        dual += p @ alpha
        scores += Kp @ alpha
        r = r - Ap @ alpha
        if (column_dots(r, r) <= small_enough).all():
            break
        p = r - p @ within_folds(pAp, Ap.T @ r)
    return np.where(trains, dual, scores)[:, :width]
