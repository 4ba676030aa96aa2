import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from tarazu import decision_function
from tarazu.svm.series import Series

DEAR = 10**9  # A row's direct cost, at which any series is worth it.


@given(
    width=st.integers(1, 6),
    gamma=st.sampled_from([0, 1e-6, 1e-3, 0.02]),
    shift=st.sampled_from([0, 1e9]),
    tolerance=st.sampled_from([1e-2, 1e-9]),
)
def test_rows_in_reach_are_within_the_tolerance(width, gamma, shift, tolerance):
    rng = np.random.default_rng(0)
    vectors, weights = rng.normal(shift, size=(40, width)), rng.uniform(-10, 10, 40)
    rows = shift + rng.normal(size=(300, width)) * np.geomspace(0.01, 30, 300)[:, None]
    near, sums = Series(vectors, gamma, weights, tolerance).sums(rows, DEAR)
    exact = np.exp(-gamma * cdist(rows[near], vectors, "sqeuclidean")) @ weights
    assert near.mean() > 0.4
    np.testing.assert_allclose(sums, exact, rtol=0, atol=tolerance)


def test_the_bound_is_nearly_reached_where_the_terms_do_not_cancel():
    vectors, weights = np.array([[-1.0], [1.0]]), np.array([-1.0, 1.0])
    rows = np.linspace(0, 1, 5000)[:, None]
    near, sums = Series(vectors, 0.05, weights, 1e-3).sums(rows, 400)
    exact = np.exp(-0.05 * cdist(rows[near], vectors, "sqeuclidean")) @ weights
    assert 1e-4 < np.abs(sums - exact).max() < 1e-3


@pytest.mark.parametrize("vectors", [[[0.0], [1], [1e200]], [[0.0], [40], [80]]])
def test_vectors_too_far_apart_get_no_series(vectors):
    rows = np.linspace(0, 80, 1000)[:, None]
    assert Series(np.array(vectors), 1, np.ones(3), 1e-9).sums(rows, DEAR) is None


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize(("width", "gamma"), [(1, "scale"), (2, "scale"), (5, 1e-3), (8, 1e-5)])
def test_near_and_far_rows_agree_with_scikit_learn(monkeypatch, form, width, gamma):
    rng = np.random.default_rng(0)
    X, rows = rng.normal(size=(1500, width)), rng.normal(size=(8000, width))
    rows[::1000] *= np.array([3, 10, 1e2, 1e3, 1e9, 1e200, 1e300, 0])[:, None]
    svc = SVC(gamma=gamma, C=100).fit(form(X), X[:, 0] + rng.normal(size=len(X)) > 0)
    found, sums = [], Series.sums
    monkeypatch.setattr(Series, "sums", lambda *given: found.append(sums(*given)) or found[0])
    scores = decision_function(svc, form(rows))
    np.testing.assert_allclose(scores, svc.decision_function(form(rows)), rtol=0, atol=1e-8)
    [(near, _)] = found
    assert 0.5 < near.mean() < 1
