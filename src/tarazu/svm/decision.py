"""A support vector classifier's decision function: f(x) = Σᵢ aᵢ k(xᵢ, x) + b."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from tarazu.arrays import Floats
from tarazu.errors import InputError
from tarazu.parallel import run_on_threads
from tarazu.svm.inputs import Rows, as_csr, as_dense, feature_rows, is_sparse
from tarazu.svm.kernels import TILE_SIZE, DotKernel, RbfKernel
from tarazu.svm.series import MAX_FEATURES, Series

KERNELS = ("rbf", "linear", "poly", "sigmoid")

_TOLERANCE = 2e-9  # On a score.
_BLOCK_SIZE = 2**21  # The most numbers in a block of very wide rows, or of very many classes.
_THREAD_WORK = 2**26  # Multiplications: enough to repay starting threads.
_SERIES_WORK = 2**25  # Enough to repay planning a series.
_EXP_WORK = 25  # What the rest of a kernel value costs, in multiplications.


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """What scoring needs from a fitted SVC or NuSVC, in the layout of its attributes."""

    kernel: str
    gamma: float
    coef0: float
    degree: int
    support_vectors: Rows  # (m, d), one class after another
    vectors_per_class: tuple[int, ...]
    dual_coefficients: Floats  # (K − 1, m)
    intercepts: Floats  # one for each pair of classes
    one_vs_rest: bool
    feature_names: tuple[str, ...] | None

    @classmethod
    def from_svc(cls, svc: Any) -> Self:
        """Take the arrays of a fitted SVC or NuSVC."""
        _check_model(svc)
        vectors, names = svc.support_vectors_, getattr(svc, "feature_names_in_", None)
        # scikit-learn scores with its private arrays, whose signs are flipped for two classes.
        sign = -1 if len(svc.classes_) == 2 else 1
        return cls(
            kernel=svc.kernel,
            gamma=float(svc._gamma),  # The only record of what "scale" or "auto" came to.
            coef0=float(svc.coef0),
            degree=int(svc.degree),
            support_vectors=as_csr(vectors) if is_sparse(vectors) else vectors,
            vectors_per_class=tuple(svc.n_support_.tolist()),
            dual_coefficients=sign * as_dense(svc._dual_coef_),
            intercepts=sign * svc._intercept_,
            one_vs_rest=svc.decision_function_shape == "ovr",
            feature_names=None if names is None else tuple(names),
        )

    def decision_function(self, X: Any) -> Floats:
        """Scores of `X` (n, d): (n,) for two classes, else (n, K) or one-vs-one (n, K(K−1)/2)."""
        rows = feature_rows(X, self.support_vectors.shape[1], self.feature_names)
        series = self._series if rows.shape[0] * self._row_work > _SERIES_WORK else None
        if not (series and (found := series.sums(as_dense(rows), self._row_work))):
            return self._score(rows)
        (near, sums), scores = found, np.empty(rows.shape[0])
        scores[near], scores[~near] = sums + self.intercepts, self._score(rows[~near])
        return scores

    @cached_property
    def _row_work(self) -> int:
        return self.support_vectors.size + _EXP_WORK * self.support_vectors.shape[0]

    @cached_property
    def _series(self) -> Series | None:
        vectors = self.support_vectors
        if self.kernel != "rbf" or len(self.intercepts) > 1 or vectors.shape[1] > MAX_FEATURES:
            return None
        return Series(as_dense(vectors), self.gamma, self.dual_coefficients[0], _TOLERANCE)

    @cached_property
    def _kernel(self) -> RbfKernel | DotKernel:
        if self.kernel != "rbf":
            return DotKernel(self.support_vectors, self.kernel, self.gamma, self.coef0, self.degree)
        weight = float(np.abs(self.dual_coefficients).sum(axis=1).max())
        return RbfKernel(self.support_vectors, self.gamma, _TOLERANCE / weight)

    def _score(self, rows: Rows) -> Floats:
        count, classes, step = rows.shape[0], len(self.vectors_per_class), self._block_rows(rows)
        if 0 < count <= step:
            return self._score_block(rows)
        columns = classes if self.one_vs_rest else len(self.intercepts)
        scores = np.empty(count if classes == 2 else (count, columns))

        def fill(start: int) -> None:
            scores[start : start + step] = self._score_block(rows[start : start + step])

        # A job for each block, so that a thread whose core is busy holds up no other.
        if count * self._row_work > _THREAD_WORK:
            run_on_threads(fill, range(0, count, step))
        else:
            for start in range(0, count, step):
                fill(start)
        return scores

    def _block_rows(self, rows: Rows) -> int:
        """As many rows as share the cache with a tile, or fewer if they would fill the memory."""
        width = rows.shape[1]
        cached = 240 * min(max(200 // width, 1), 8)  # Powers of two collide in the cache.
        stays_sparse = is_sparse(rows) and is_sparse(self._kernel.vectors)
        row_size = max(len(self.vectors_per_class) ** 2, 0 if stays_sparse else width)
        return min(cached, 1 + _BLOCK_SIZE // row_size)

    @np.errstate(over="ignore", under="ignore", invalid="ignore")  # The kernel redoes overflows.
    def _score_block(self, rows: Rows) -> Floats:
        tiles, step = self._kernel.against(rows), TILE_SIZE // rows.shape[0]

        def weighted_sum(first: int, end: int) -> Any:
            spans = (slice(start, min(start + step, end)) for start in range(first, end, step))
            nothing = np.zeros((len(self.dual_coefficients), rows.shape[0]))
            return sum((self.dual_coefficients[:, span] @ tiles(span) for span in spans), nothing)

        if len(self.vectors_per_class) == 2:
            return weighted_sum(0, sum(self.vectors_per_class))[0] + self.intercepts
        bounds = np.cumsum([0, *self.vectors_per_class]).tolist()
        return self._combine_pairs(np.array([weighted_sum(*span) for span in pairwise(bounds)])).T

    def _combine_pairs(self, sums: Floats) -> Floats:
        """From sums (K, K − 1, n): what each class's vectors add against each other class."""
        first, second = np.triu_indices(len(sums), 1)
        margins = sums[first, second - 1] + sums[second, first] + self.intercepts[:, None]
        if not self.one_vs_rest:
            return margins
        # Pairs won, with the summed margins squeezed into (−1/3, 1/3) to break ties.
        sums[first, second - 1], sums[second, first] = margins, -margins
        confidence = sums.sum(axis=1)
        sums[first, second - 1], sums[second, first] = margins >= 0, margins < 0
        return sums.sum(axis=1) + confidence / (3 * (np.abs(confidence) + 1))


# Each SVC's settings and the bytes of its arrays, as they were when its machine was made.
_machines: WeakKeyDictionary[Any, tuple[list[Any], KernelMachine]] = WeakKeyDictionary()


def decision_function(svc: Any, X: Any) -> Floats:
    """Equal to `svc.decision_function(X)` for a fitted SVC or NuSVC, and many times quicker.

    `X` is (n_rows, n_features). The scores are (n_rows,) for two classes. For K they are
    (n_rows, K), or (n_rows, K(K−1)/2) with `decision_function_shape="ovo"`.
    """
    if not (hasattr(svc, "decision_function_shape") and hasattr(svc, "support_vectors_")):
        _check_model(svc)
    state, known = _state_of(svc), _machines.get(svc)
    if not known or known[0] != state:
        # Unlike bytes, a bytearray is compared with a view by memcmp, with no copy.
        copy = [bytearray(part) if isinstance(part, memoryview) else part for part in state]
        known = _machines[svc] = copy, KernelMachine.from_svc(svc)
    scores = known[1].decision_function(X)
    # Sample weights of zero may leave one pair of several classes, which is still a column.
    return scores[:, None] if scores.ndim == 1 and len(svc.classes_) > 2 else scores


def _state_of(svc: Any) -> list[Any]:
    """All that its scores depend on. A refit, `set_params` or an edit in place changes this."""
    state = [svc.kernel, svc._gamma, svc.coef0, svc.degree, svc.decision_function_shape]
    for array in svc.support_vectors_, svc._dual_coef_, svc._intercept_, svc._n_support:
        parts = (array.data, array.indices, array.indptr) if is_sparse(array) else (array,)
        state += [array.shape, *(part.ravel().data for part in parts)]
    return [*state, *getattr(svc, "feature_names_in_", ())]


def _check_model(svc: Any) -> None:
    if not hasattr(svc, "decision_function_shape"):
        raise InputError(
            f"Expected scikit-learn's SVC or NuSVC, not {type(svc).__name__}. From a pipeline or"
            " a search, pass the fitted SVC inside it."
        )
    if svc.kernel not in KERNELS:
        raise InputError(
            f"The kernel {svc.kernel!r} is not supported. Use one of {', '.join(KERNELS)}, or call"
            " the model's own decision_function."
        )
    if not hasattr(svc, "support_vectors_"):
        raise InputError(f"This {type(svc).__name__} is not fitted. Call its fit method first.")
    if svc.decision_function_shape == "ovr" and len(svc.n_support_) < len(svc.classes_):
        raise InputError(
            "Every row of one class had a weight of zero, so the model has no score for it. Drop"
            " those rows and fit again."
        )
