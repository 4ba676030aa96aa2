import gc
import subprocess
import sys
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

from tarazu import InputError, decision_function, storage
from tarazu.svm import decision
from tarazu.svm.decision import KernelMachine


def table(rows=120, width=4, classes=2, density=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    X = rng.normal(y[:, None] / 2, size=(rows, width))
    return X * (rng.random(X.shape) < density), y


def assert_agrees(svc, X, theirs=None):
    expected = svc.decision_function(X if theirs is None else theirs)
    np.testing.assert_allclose(decision_function(svc, X), expected, rtol=0, atol=1e-8, strict=True)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_known_values():
    two = SVC(gamma=1, C=10).fit([[0], [1]], [0, 1])
    assert decision_function(two, [[0], [1], [2]]) == pytest.approx([-1, 1, 0.553002], abs=1e-6)
    three = SVC(gamma=1, C=10).fit([[0], [1], [2]], [0, 1, 2])
    expected = [2.222222, 0.897029, -0.202768]
    assert decision_function(three, [[0]])[0] == pytest.approx(expected, abs=1e-6)
    three.set_params(decision_function_shape="ovo")
    assert decision_function(three, [[0]])[0] == pytest.approx([1, 1, 0.553002], abs=1e-6)
    scaled = SVC(gamma="scale").fit([[0, 0], [0, 4], [2, 0], [2, 4]], [0, 0, 1, 1])
    assert KernelMachine.from_svc(scaled).gamma == pytest.approx(0.181818, abs=1e-6)


@pytest.mark.parametrize("kernel", decision.KERNELS)
@pytest.mark.parametrize(("classes", "shape"), [(2, "ovr"), (2, "ovo"), (4, "ovr"), (4, "ovo")])
@pytest.mark.parametrize(("width", "density"), [(4, 1), (300, 0.04)])
@pytest.mark.parametrize("fitted_on", [np.asarray, sparse.csr_array])
def test_agrees_on_dense_and_sparse_rows(kernel, classes, shape, width, density, fitted_on):
    X, y = table(400, width, classes, density)
    svc = SVC(kernel=kernel, coef0=0.5, decision_function_shape=shape)
    svc.fit(fitted_on(X[:100]), y[:100])
    for form in np.asarray, sparse.csr_matrix, sparse.coo_array:
        assert_agrees(svc, form(X), fitted_on(X))
        assert_agrees(svc, form(X[:1]), fitted_on(X[:1]))


@pytest.mark.parametrize(
    "svc",
    [
        NuSVC(),
        SVC(gamma="auto"),
        SVC(gamma=0.0),
        SVC(gamma=1e-9, C=1e4),
        SVC(gamma=1e12),
        SVC(kernel="poly", degree=0),
        SVC(kernel="poly", degree=5, coef0=-1),
        SVC(class_weight={0: 5}),
    ],
    ids=repr,
)
def test_agrees_on_any_settings(svc):
    X, y = table()
    assert_agrees(svc.fit(X[:80], y[:80]), X)


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint8, bool, object])
def test_agrees_on_any_number_type(dtype):
    X, y = table()
    X = np.abs(3 * X).astype(dtype)
    assert_agrees(SVC().fit(X, y), np.asfortranarray(X))


@given(
    shift=st.sampled_from([0, 1e9, -1e12]),
    scales=st.lists(st.sampled_from([1e-6, 1, 1e3, 1e9]), min_size=3, max_size=3),
    split=st.sampled_from([0, 30, 1e4, 1e9]),
    gamma=st.sampled_from(["scale", 1e-3, 1, 1e6]),
    is_sparse=st.booleans(),
)
def test_agrees_where_the_expansion_cancels(shift, scales, split, gamma, is_sparse):
    X, y = table(60, 3)
    machine_rows = X * scales + shift + split * (np.arange(60)[:, None] % 3)
    rows = np.vstack([machine_rows, machine_rows + 1e-3 * X[::-1]])
    form = (lambda a: sparse.csr_array(np.pad(a, ((0, 0), (0, 60))))) if is_sparse else np.asarray
    # libsvm's own training cancels on such rows, so the vectors are put in after a tame fit.
    svc = SVC(gamma=gamma, C=10).fit(form(X), y)
    svc.support_vectors_ = form(machine_rows[svc.support_])
    assert_agrees(svc, form(rows))


def test_agrees_when_fitted_near_a_billion():
    X, y = table()
    assert_agrees(SVC(gamma=1e-6, max_iter=10**6).fit(1e3 * X + 1e9, y), 1e3 * X[::-1] + 1e9 + 1)


def test_rows_whose_squares_overflow_score_as_far_away():
    X, y = table()
    svc = SVC().fit(X, y)
    assert_agrees(svc, np.vstack([X, np.full((1, 4), 1e200), np.full((1, 4), -1.7e308)]))


@pytest.mark.parametrize(("width", "classes"), [(5, 2), (100, 2), (100, 3)])
def test_agrees_across_tiles_and_jobs(monkeypatch, width, classes):
    monkeypatch.setattr(decision, "_THREAD_WORK", 0)
    X, y = table(4001 if width == 5 else 1301, width, classes)
    assert_agrees(SVC().fit(X[:700], np.random.default_rng(0).permutation(y[:700])), X)


def test_sparse_rows_may_repeat_a_column_and_are_left_as_they_were():
    X, y = table(60, 300, density=0.03)
    svc = SVC().fit(sparse.csr_array(X), y)
    rows = sparse.csr_array(([1.0, 2.0, 3.0], [7, 2, 7], [0, 3, 3]), shape=(2, 300))
    assert_agrees(svc, rows, sparse.csr_array(rows.toarray()))
    assert rows.indices.tolist() == [7, 2, 7]


def test_no_rows_give_no_scores():
    X, y = table(classes=3)
    assert decision_function(SVC().fit(X, y), X[:0]).shape == (0, 3)


def test_memory_does_not_grow_with_rows_times_vectors():
    X, y = table(50_000, 2)
    svc = SVC().fit(X[:1000], y[:1000])
    assert len(X) * len(svc.support_) * 8 > 250e6
    assert peak_bytes(lambda: decision_function(svc, X)) < 20e6


def test_wide_sparse_rows_stay_sparse():
    X, y = table(200, 50, density=0.2)
    narrow = sparse.csr_array(X)
    wide = sparse.csr_array((narrow.data, narrow.indices * 10**7, narrow.indptr), (200, 10**9))
    svc = SVC(gamma=3.0).fit(wide, y)
    assert peak_bytes(lambda: decision_function(svc, wide)) < 20e6
    assert_agrees(svc, wide)


def test_follows_a_refit_and_new_settings():
    svc = SVC(kernel="poly")
    for seed in range(3):
        X, y = table(classes=2 + seed, seed=seed)
        assert_agrees(svc.fit(X, y), X)
    for settings in {"degree": 2}, {"coef0": 1}, {"decision_function_shape": "ovo"}:
        assert_agrees(svc.set_params(**settings), X)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["support_vectors_", "_dual_coef_", "_intercept_", "intercept_"])
def test_follows_an_edit_in_place(name, classes):
    X, y = table(classes=classes)
    svc = SVC().fit(X, y)
    assert_agrees(svc, X)
    getattr(svc, name).flat[-1] += 0.5
    assert_agrees(svc, X)


def test_keeps_no_model_alive():
    X, y = table()
    svc = SVC().fit(X, y)
    decision_function(svc, X)
    reference = weakref.ref(svc)
    del svc
    gc.collect()
    assert reference() is None


def test_data_frames_must_keep_their_columns():
    X, y = table()
    frame = pd.DataFrame(X, columns=list("abcd"))
    svc = SVC().fit(frame, y)
    assert_agrees(svc, frame)
    assert_agrees(svc, X, frame)
    with pytest.raises(InputError, match="column 'b' where the model was fitted on 'a'"):
        decision_function(svc, frame[list("bacd")])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_saved_machine_scores_the_same(tmp_path, form):
    X, y = table(width=100, classes=3, density=0.05)
    machine = KernelMachine.from_svc(SVC().fit(form(X), y))
    storage.save(tmp_path / "svc", machine)
    loaded = storage.load(tmp_path / "svc", KernelMachine)
    np.testing.assert_array_equal(loaded.decision_function(X), machine.decision_function(X))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0, 0, 0, 0], [0, 0, np.nan, 0]], r"X\[1, 2\] is nan"),
        (sparse.csr_array([[1, 0, 0, 0], [0, 0, 0, 0], [0, np.inf, 0, 0]]), r"X\[2, 1\] is inf"),
        ([[0, 0, 0]], "fitted on 4 features"),
        (sparse.csr_array((1, 5)), "fitted on 4 features"),
        ([0, 0, 0, 0], "even for one row"),
        ([["a", 0, 0, 0]], "real numbers"),
        ([[1j, 0, 0, 0]], "real numbers"),
        ([[0, 0, 0, 0], [0]], "real numbers"),
    ],
)
def test_refuses_bad_rows(X, message):
    with pytest.raises(InputError, match=message):
        decision_function(SVC().fit(*table()), X)


def test_refuses_other_models():
    X, y = table()
    for model, message in [
        (SVC(), "not fitted"),
        (SVC(kernel="precomputed").fit(X @ X.T, y), "'precomputed' is not supported"),
        (SVC(kernel=lambda a, b: a @ b.T).fit(X, y), "is not supported"),
        (SVR().fit(X, y), "not SVR"),
        (LinearSVC().fit(X, y), "not LinearSVC"),
        (make_pipeline(SVC()).fit(X, y), "pass the fitted SVC"),
    ]:
        with pytest.raises(InputError, match=message):
            decision_function(model, X)


def test_imports_neither_sklearn_nor_scipy():
    code = (
        "import sys, tarazu.svm.decision, tarazu.calibration.platt;"
        "import tarazu.calibration.cross_fit, tarazu.calibration.assurance;"
        "sys.exit(bool({'sklearn', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("classes", [3, 4])
def test_a_class_weighted_to_zero_keeps_scikit_learns_shape_or_is_refused(classes):
    X, y = table(classes=classes)
    svc = SVC(decision_function_shape="ovo").fit(X, y, sample_weight=1.0 * (y != 1))
    assert_agrees(svc, X)
    with pytest.raises(InputError, match="weight of zero"):  # scikit-learn raises an IndexError
        decision_function(svc.set_params(decision_function_shape="ovr"), X)


def test_scikit_learn_still_keeps_the_resolved_gamma_in_a_private_attribute():
    """`from_svc` reads `_gamma`, since nothing public says what "scale" came to."""
    X, y = table()
    assert SVC().fit(X, y)._gamma == pytest.approx(1 / (X.shape[1] * X.var()))
