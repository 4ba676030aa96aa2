import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import _sigmoid_calibration

from tarazu import InputError, fit_platt, storage
from tarazu.calibration.platt import Platt, soft_targets

SCORES = np.array([-2.0, -1, 1, 2])
PROBABILITIES = [0.2062, 0.3376, 0.6624, 0.7938]


def sample(rows, share=0.3, distance=3):
    rng = np.random.default_rng(0)
    labels = np.arange(rows) < share * rows
    rng.shuffle(labels)
    return rng.normal(distance * labels - 1), labels


@pytest.mark.parametrize(
    "scores", [SCORES + 1e9, *(SCORES * scale for scale in (1, 1e10, 1e-8, 8e307, 1e-300))]
)
def test_known_values_on_any_scale(scores):
    platt = fit_platt(scores, [0, 0, 1, 1])
    assert platt.predict_proba(scores) == pytest.approx(PROBABILITIES, abs=5e-5)


def test_two_rows():
    platt = fit_platt([-1, 1], [0, 1])
    assert (platt.w, platt.b) == pytest.approx((math.log(2), 0), abs=1e-9)


@pytest.mark.parametrize("score", [0, 0.1, -1e9])
def test_constant_scores_give_the_mean_target(score):
    platt = fit_platt([score] * 4, [0, 0, 0, 1])
    assert platt.predict_proba([score, 5]) == pytest.approx(0.316667, abs=1e-6)


@pytest.mark.parametrize(
    "labels",
    [
        [-1, -1, 1, 1],
        [1, 1, 2, 2],
        [False, False, True, True],
        ["no", "no", "yes", "yes"],
        [[0.0], [0.0], [1.0], [1.0]],
        pd.Series(["اقتصادی", "اقتصادی", "ورزشی", "ورزشی"], index=[9, 8, 7, 6]),
        pd.Categorical(list("aabb")),
    ],
)
def test_the_label_that_sorts_last_is_positive(labels):
    for order in 1, -1:
        platt = fit_platt(SCORES[::order], labels[::order])
        assert platt.predict_proba(SCORES) == pytest.approx(PROBABILITIES, abs=5e-5)


@pytest.mark.parametrize("rows", [50, 1000, 50_000])
def test_agrees_with_scikit_learn(rows):
    scores, labels = sample(rows)
    platt = fit_platt(scores, labels)
    assert (-platt.w, -platt.b) == pytest.approx(_sigmoid_calibration(scores, labels), abs=1e-3)


@pytest.mark.parametrize("rows", [60, 40_000])
@pytest.mark.parametrize(("share", "distance"), [(0.3, 3), (0.5, 100), (1e-5, 5), (0.5, 0)])
@pytest.mark.parametrize("outlier", [0, 1e4, -1e12])
def test_newton_reaches_the_optimum(rows, share, distance, outlier):
    scores, labels = sample(rows, share, distance)
    scores[1] += outlier
    platt = fit_platt(scores, labels)
    z, targets = platt.w * scores + platt.b, soft_targets(labels)

    def loss(logits):
        return np.mean(np.logaddexp(0, logits) - targets * logits)

    assert platt.losses[-1] == pytest.approx(loss(z), abs=1e-9)
    assert list(platt.losses) == sorted(platt.losses, reverse=True)
    nearby = [z + step for step in (1e-2, -1e-2)]
    nearby += [platt.w * factor * scores + platt.b for factor in (0, 0.99, 1.01, 10, 1e4)]
    assert min(map(loss, nearby)) > loss(z) - 1e-9


def test_sgd_follows_its_update_rule():
    scores, labels = sample(200)
    targets, eta, alpha = soft_targets(labels), 0.01, 5.0
    w, b, losses = 0, 0, []
    for _ in range(4):
        for f, t in zip(scores, targets, strict=True):
            p = expit(w * f + b)
            w, b = w + eta * ((t - p) * f - alpha * w / 200), b + eta * (t - p)
        p = expit(w * scores + b)
        losses.append(-np.mean(targets * np.log(p) + (1 - targets) * np.log(1 - p)))
    platt = fit_platt(scores, labels, "sgd", eta0=eta, alpha=alpha, epochs=4)
    assert (platt.w, platt.b, *platt.losses) == pytest.approx((w, b, *losses), rel=1e-10)


def test_sgd_approaches_newton():
    scores, labels = sample(300)
    slow = fit_platt(scores, labels, "sgd", eta0=0.005, epochs=400)
    assert slow.losses[-1] == pytest.approx(fit_platt(scores, labels).losses[-1], abs=1e-4)


@pytest.mark.parametrize(
    ("scale", "settings"), [(1e10, {}), (1, {"eta0": 100}), (1, {"alpha": 1e9}), (1e300, {})]
)
def test_sgd_reports_divergence(scale, settings):
    scores, labels = sample(200, distance=1)
    with pytest.raises(InputError, match=r"SGD diverged.*newton"):
        fit_platt(scores * scale, labels, "sgd", **settings)


def test_a_saved_sigmoid_is_the_same(tmp_path):
    platt = fit_platt(*sample(50))
    storage.save(tmp_path / "platt", platt)
    assert storage.load(tmp_path / "platt", Platt) == platt


def test_extreme_scores_raise_no_warning():
    assert Platt(5, 0, ()).predict_proba([-1e308, 1e308]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("scores", "labels", "settings", "message"),
    [
        ([], [], {}, "no scores"),
        ([1, 2], [0, 1, 1], {}, "2 scores, but labels"),
        ([1, np.nan], [0, 1], {}, r"scores\[1\] is nan"),
        ([[1, 2], [3, 4]], [0, 1], {}, "one score per row"),
        (["a", "b"], [0, 1], {}, "real numbers"),
        ([1, 2], [1, 1], {}, "two classes, but labels holds 1"),
        ([1, 2, 3], [0, 1, 2], {}, "holds 3: 0, 1, 2"),
        ([1, 2], [0, np.nan], {}, r"labels\[1\] is missing"),
        ([1, 2], ["a", None], {}, "missing"),
        ([1, 2, 3], ["a", "b", None], {}, "missing"),
        ([1, 2], pd.array(["a", None], "string"), {}, "missing"),
        ([1, 2], [0, 1], {"solver": "adam"}, "newton or sgd"),
        ([1, 2], [0, 1], {"solver": "sgd", "eta0": 0}, "eta0"),
        ([1, 2], [0, 1], {"solver": "sgd", "alpha": "1e-4"}, "alpha"),
        ([1, 2], [0, 1], {"solver": "sgd", "epochs": 2.5}, "epochs"),
    ],
)
def test_refuses_bad_input(scores, labels, settings, message):
    with pytest.raises(InputError, match=message):
        fit_platt(scores, labels, **settings)
