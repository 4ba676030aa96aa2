import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from tarazu.evaluation import curves, metrics


def sample(classes, rows=300, seed=0):
    """Coarse probabilities, so that there are ties."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    weights = rng.integers(1, 9, (rows, classes)) + 3.0 * np.eye(classes)[y]
    return y, weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 5])
def test_metrics_equal_scikit_learns(classes):
    y, p = sample(classes)
    scores = p[:, 1] if classes == 2 else p
    assert metrics.accuracy(y, p) == pytest.approx(sk.accuracy_score(y, p.argmax(1)))
    assert metrics.macro_f1(y, p) == pytest.approx(sk.f1_score(y, p.argmax(1), average="macro"))
    assert metrics.log_loss(y, p) == pytest.approx(sk.log_loss(y, p))
    assert metrics.brier(y, p) == pytest.approx(sk.brier_score_loss(y, scores))
    assert metrics.auc(y, p) == pytest.approx(sk.roc_auc_score(y, scores, multi_class="ovr"))
    np.testing.assert_array_equal(metrics.confusion(y, p), sk.confusion_matrix(y, p.argmax(1)))
    np.testing.assert_allclose(
        metrics.per_class(y, p), sk.precision_recall_fscore_support(y, p.argmax(1), average=None)
    )


def test_macro_f1_leaves_out_classes_that_are_only_predicted():
    y, p = np.array([0, 0, 1, 1]), np.eye(4)[[0, 2, 1, 1]]
    assert metrics.macro_f1(y, p) == pytest.approx((2 / 3 + 1) / 2)


def test_log_loss_is_clipped():
    assert metrics.log_loss(np.array([1]), np.array([[1.0, 0.0]])) == pytest.approx(34.538776)


def test_ece_weighs_each_bin_by_its_rows():
    p = np.array([[0.95, 0.05, 0], [0.95, 0.05, 0], [0.95, 0, 0.05], [0.2, 0.55, 0.25]])
    assert metrics.ece(np.array([0, 0, 1, 1]), p) == pytest.approx((0.85 + 0.45) / 4)


def test_summary_rounds_and_has_no_auc_for_one_class():
    y, p = np.array([1, 1, 1]), np.array([[0.2, 0.8], [0.3, 0.7], [0.6, 0.4]])
    assert metrics.summary(y, p, ["accuracy", "auc"]) == {"accuracy": 0.6667, "auc": None}


def test_curves_equal_scikit_learns():
    y, p = sample(2)
    observed, claimed = calibration_curve(y, p[:, 1], n_bins=10, strategy="uniform")
    curve = curves.reliability(y, p)
    np.testing.assert_allclose([curve.claimed, curve.observed], [claimed, observed])
    assert metrics.ece(y, p) == pytest.approx(curve.rows @ np.abs(observed - claimed) / len(y))
    expected = sk.roc_curve(y, p[:, 1], drop_intermediate=False)[:2]
    np.testing.assert_allclose(curves.roc(y, p), expected)


def test_accuracy_by_share_equals_filtering_at_each_threshold():
    y, p = sample(5)
    curve = curves.accuracy_by_share(p.max(axis=1), metrics.is_right(y, p))
    assert curve.share[-1] == 1
    for share, accuracy, threshold in zip(*curve, strict=True):
        kept = p.max(axis=1) >= threshold
        assert (share, accuracy) == pytest.approx((kept.mean(), metrics.accuracy(y[kept], p[kept])))
