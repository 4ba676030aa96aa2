"""Fitting any member of the sweep."""

import inspect
import warnings
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from scipy.sparse import issparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags

from tarazu.arrays import Ints
from tarazu.classifiers.export import Foreign, distil
from tarazu.classifiers.heads import Head, Tfidf, inverse_frequencies, weigh
from tarazu.errors import InputError
from tarazu.model.featurizer import Rows
from tarazu.parallel import one_blas_thread

MAX_DENSE_CELLS = 250_000_000


@dataclass(frozen=True)
class Fit:
    head: Head
    saveable: bool
    converged: bool
    loss_curve: list[dict[str, float]]


def train(estimator: Any, rows: Rows, y: Ints, groups: Ints, tfidf: bool) -> Fit:
    if tfidf:
        idf = inverse_frequencies(rows)
        fit = train(estimator, weigh(rows, idf), y, groups, tfidf=False)
        return replace(fit, head=Tfidf(idf, fit.head))

    needs_dense = issparse(rows) and not get_tags(estimator).input_tags.sparse
    if needs_dense and rows.shape[0] * rows.shape[1] > MAX_DENSE_CELLS:
        raise InputError(
            f"it needs a dense matrix, and {rows.shape[0]:,} by {rows.shape[1]:,} is over the limit"
            f" of {MAX_DENSE_CELLS:,} cells. Raise bag_of_words.min_df, or leave it out."
        )
    extra = {"groups": groups} if "groups" in inspect.signature(estimator.fit).parameters else {}
    # BLAS's threads make the digits depend on the core count, and help only on a dense matrix.
    threads = nullcontext() if needs_dense else one_blas_thread()
    with threads, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            estimator.fit(rows.toarray() if needs_dense else rows, y, **extra)
        except ValueError as error:  # arguments that clash with each other, or with these rows
            raise InputError(str(error)) from error
    converged = getattr(estimator, "converged_", True)
    for warning in caught:
        if issubclass(warning.category, ConvergenceWarning):
            converged = False
        else:
            warnings.warn(warning.message, stacklevel=2)
    head = distil(estimator)
    return Fit(
        head=head or Foreign(estimator, needs_dense),
        saveable=head is not None,
        converged=bool(converged),
        loss_curve=getattr(estimator, "loss_curve_", []) if head else [],
    )
