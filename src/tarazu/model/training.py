"""Fitting any estimator once, and reducing it to a head."""

import inspect
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from tarazu.arrays import Floats, Ints
from tarazu.classifiers.export import ForeignHead, export_head
from tarazu.classifiers.heads import Head, MissingClasses, Tfidf, inverse_frequencies, weigh
from tarazu.errors import InputError
from tarazu.model.featurizer import Rows
from tarazu.parallel import one_blas_thread

MAX_DENSE_CELLS = 250_000_000


@dataclass(frozen=True)
class Fit:
    """A fitted estimator.

    Attributes:
        saveable: Whether a model file can hold `head`.
        held_out_scores: (n, K) for the training rows, if the estimator cross-validates as it fits.
    """

    head: Head
    saveable: bool
    converged: bool
    loss_curve: list[dict[str, float]]
    held_out_scores: Floats | None


def train(
    estimator: Any, rows: Rows, y: Ints, groups: Ints, names: Sequence[Any], tfidf: bool = False
) -> Fit:
    """Fit a copy of `estimator` to `rows` and `y` (n,), positions in the classes' `names`.

    Some classes may have no row.
    """
    classes = len(names)
    present, codes = np.unique(y, return_inverse=True)
    if len(present) < 2:
        raise InputError("the rows of one fit are all in one class. Add rows of the others.")
    if len(present) < classes:
        fit = train(estimator, rows, codes, groups, [names[at] for at in present.tolist()], tfidf)
        whole, scores = MissingClasses(fit.head, present, classes, len(y)), fit.held_out_scores
        spread = None if scores is None else whole.spread(scores)
        return replace(fit, head=whole, held_out_scores=spread)
    if tfidf:
        idf = inverse_frequencies(rows)
        rows = weigh(rows, idf)  # which frees the counts
        fit = train(estimator, rows, y, groups, names)
        return replace(fit, head=Tfidf(idf, fit.head))

    estimator = deepcopy(estimator)
    needs_dense = issparse(rows) and not estimator.__sklearn_tags__().input_tags.sparse
    if needs_dense and rows.shape[0] * rows.shape[1] > MAX_DENSE_CELLS:
        raise InputError(
            f"it needs a dense matrix, and {rows.shape[0]:,} by {rows.shape[1]:,} is over the limit"
            f" of {MAX_DENSE_CELLS:,} cells. Raise bag_of_words.min_df, or leave it out."
        )
    # BLAS's threads make the digits depend on the core count, and help only on a dense matrix.
    with nullcontext() if needs_dense else one_blas_thread():
        converged = _fit(estimator, rows.toarray() if needs_dense else rows, y, groups, names)
    head, held_out = export_head(estimator), getattr(estimator, "held_out_probabilities_", None)
    with np.errstate(divide="ignore"):
        return Fit(
            head=head or ForeignHead(estimator, needs_dense),
            saveable=head is not None,
            converged=converged,
            loss_curve=getattr(estimator, "loss_curve_", []) if head else [],
            held_out_scores=None if held_out is None else np.log(held_out),
        )


def _fit(estimator: Any, rows: Rows, y: Ints, groups: Ints, names: Sequence[Any]) -> bool:
    """Return whether it converged."""
    from sklearn.exceptions import ConvergenceWarning

    taken = inspect.signature(estimator.fit).parameters
    extra = {k: v for k, v in {"groups": groups, "class_names": names}.items() if k in taken}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            estimator.fit(rows, y, **extra)
        except ValueError as error:  # arguments that clash with each other, or with these rows
            raise InputError(str(error)) from error
    others = [warning for warning in caught if not issubclass(warning.category, ConvergenceWarning)]
    for warning in others:
        warnings.warn(warning.message, stacklevel=2)
    return bool(getattr(estimator, "converged_", True)) and len(others) == len(caught)
