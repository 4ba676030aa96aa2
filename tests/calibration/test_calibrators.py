import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import logsumexp, softmax
from sklearn.calibration import _sigmoid_calibration, _TemperatureScaling
from sklearn.isotonic import IsotonicRegression

from tarazu import InputError, storage
from tarazu.calibration.calibrators import METHODS, Calibrator, fit_calibrator
from tarazu.calibration.platt import soft_targets

FITTED = METHODS[1:]


def sample(rows=300, classes=4, seed=0):
    """Scores that are the true log odds, and labels."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    return 2 * rng.normal(2 * np.eye(classes)[y]), y


def log_loss(probabilities, y):
    return -np.log(probabilities[np.arange(len(y)), y]).mean()


def calibrated(method, scores, y):
    return fit_calibrator(method, scores, y).predict_proba(scores)


def assert_proper(probabilities, shape):
    assert probabilities.shape == shape
    assert ((probabilities > 0) & (probabilities < 1)).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-12)


def against_rest(scores, k):
    return scores[:, k] - logsumexp(np.delete(scores, k, axis=1), axis=1)


def test_none_is_the_softmax():
    scores, y = sample()
    np.testing.assert_allclose(calibrated("none", scores, y), softmax(scores, axis=1), atol=1e-13)


def test_temperature_agrees_with_scikit_learn():
    scores, y = sample(3000)
    expected = _TemperatureScaling().fit(5 * scores, y).predict(5 * scores)
    np.testing.assert_allclose(calibrated("temperature", 5 * scores, y), expected, atol=2e-3)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("scale", [1, 1000])
def test_one_vs_rest_methods_agree_with_scikit_learn(classes, scale):
    scores, y = sample(classes=classes)
    scores = scale * scores
    sigmoids, curves = [], []
    for k in range(classes):
        odds = against_rest(scores, k)
        a, b = _sigmoid_calibration(odds, y == k)
        sigmoids.append(1 / (1 + np.exp(a * odds + b)))
        curves.append(IsotonicRegression().fit_transform(odds, soft_targets(y == k)))
    for method, columns, error in ("platt", sigmoids, 1e-3), ("isotonic", curves, 1e-9):
        expected = np.transpose(columns / np.sum(columns, axis=0))
        np.testing.assert_allclose(calibrated(method, scores, y), expected, atol=error)


@pytest.mark.parametrize("method", ["platt", "isotonic", "temperature", "matrix"])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e5, 1e10])
def test_recovers_the_truth_from_any_scale_and_row_offset(method, scale):
    scores, y = sample(4000)
    offsets = np.random.default_rng(1).normal(-100, 30, (len(y), 1))
    distorted = scale * (scores + offsets)
    probabilities = fit_calibrator(method, distorted[:2000], y[:2000]).predict_proba(distorted)
    best = log_loss(softmax(scores[2000:], axis=1), y[2000:])
    assert log_loss(probabilities[2000:], y[2000:]) < best + (0.1 if method != "matrix" else 0.01)


@pytest.mark.parametrize("method", ["temperature", "matrix"])
def test_a_hopeless_class_does_not_flatten_the_others(method):
    scores, y = sample()
    with_hopeless = np.column_stack([scores, np.full(len(y), -1e12)])
    expected = log_loss(calibrated(method, scores, y), y)
    assert log_loss(calibrated(method, with_hopeless, y), y) == pytest.approx(expected, abs=0.02)


def test_matrix_undoes_class_bias_and_scores_that_grow_with_length():
    scores, y = sample(2000)
    lengths = np.random.default_rng(1).lognormal(3, 1.5, (len(y), 1))
    for distorted in scores + np.array([4, 0, 0, -4]), scores * lengths:
        plain = log_loss(calibrated("temperature", distorted, y), y)
        assert log_loss(calibrated("matrix", distorted, y), y) < 0.8 * plain


@pytest.mark.parametrize("method", FITTED)
def test_separated_scores_are_sure_but_not_certain(method):
    y = np.arange(60) % 3
    probabilities = calibrated(method, 1e5 * np.eye(3)[y], y)
    assert ((probabilities[np.arange(60), y] > 0.9) & (probabilities.max(axis=1) < 0.99)).all()


@pytest.mark.parametrize("method", ["platt", "isotonic", "matrix"])
def test_constant_scores_give_the_class_shares(method):
    y = np.repeat([0, 1, 2], [700, 200, 100])
    probabilities = calibrated(method, np.full((1000, 3), -7.0), y)
    np.testing.assert_allclose(probabilities, np.tile([0.7, 0.2, 0.1], (1000, 1)), atol=0.01)


def test_temperature_never_turns_the_ranking_round():
    scores, y = sample()
    np.testing.assert_allclose(calibrated("temperature", -scores, y), 0.25)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1, 1e5])
def test_an_untrained_class_keeps_a_small_column(method, scale):
    scores, y = sample()
    scores = np.column_stack([scale * scores, np.full(len(y), -np.inf)])
    y[0] = 4
    probabilities = calibrated(method, scores, y)
    assert_proper(probabilities, scores.shape)
    assert probabilities[:, 4].mean() < 0.02
    assert (probabilities.argmax(axis=1) == y).mean() > 0.75


@pytest.mark.parametrize("method", METHODS)
@given(data=st.data(), rows=st.integers(1, 12), classes=st.integers(2, 5))
def test_any_scores_give_proper_probabilities(method, data, rows, classes):
    cells = st.sampled_from([0, 1e-9, -1e5, -1e12, 1e30, -np.inf, np.inf]) | st.integers(-9, 9)
    seen, unseen = (data.draw(arrays(float, (rows, classes), elements=cells)) for _ in range(2))
    y = data.draw(arrays(int, rows, elements=st.integers(0, classes - 1)))
    calibrator = fit_calibrator(method, seen, y)
    assert_proper(calibrator.predict_proba(np.vstack([seen, unseen])), (2 * rows, classes))


@pytest.mark.parametrize("method", METHODS)
def test_results_do_not_depend_on_the_run_the_file_or_the_batch(tmp_path, method):
    scores, y = sample(classes=17)
    for name in "ab":
        storage.save(tmp_path / name, fit_calibrator(method, scores, y))
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    loaded = storage.load(tmp_path / "a", Calibrator)
    one_by_one = np.vstack([loaded.predict_proba(row[None]) for row in scores[:40]])
    np.testing.assert_array_equal(one_by_one, calibrated(method, scores, y)[:40])
    assert loaded.predict_proba(scores[:0]).shape == (0, 17)


@pytest.mark.parametrize(
    ("method", "scores", "y", "message"),
    [
        ("beta", [[0, 1]], [0], "none, platt, isotonic, temperature, matrix"),
        ("matrix", [[0, 1], [np.nan, 0]], [0, 1], "row 1 as NaN"),
        ("matrix", [0, 1], [0, 1], "one column per class"),
        ("matrix", np.empty((0, 2)), [], "no held-out rows"),
        ("matrix", [[0, 1]], [2], "one label per row"),
    ],
)
def test_refuses_bad_input(method, scores, y, message):
    with pytest.raises(InputError, match=message):
        fit_calibrator(method, scores, y)
