import numpy as np
import pytest

from tarazu.calibration.softmax import fit_positive_view_weights, fit_view_weights, softmax


def sample(weights, rows=20_000):
    rng = np.random.default_rng(0)
    views = rng.normal(size=(rows, len(weights), 5))
    return views, (np.array(weights) @ views + rng.gumbel(size=(rows, 5))).argmax(axis=1)


def test_finds_planted_weights_on_any_scale_and_offset():
    views, y = sample([2, 0, -1])
    scales = np.array([1e-6, 1, 1e9])
    offsets = np.random.default_rng(1).normal(0, 1000, (len(y), 3, 1))
    weights = fit_view_weights((views + offsets) * scales[:, None], y)
    assert weights * scales == pytest.approx([2, 0, -1], abs=0.06)


def test_repeated_views_share_a_weight_and_constant_ones_get_none():
    views, y = sample([2], rows=500)
    (alone,) = fit_view_weights(views, y)
    padded = np.hstack([views, views, np.ones_like(views)])
    assert fit_view_weights(padded, y) == pytest.approx([alone / 2, alone / 2, 0])


def test_positive_weights_are_refitted_without_the_negative_view():
    views, y = sample([2, -1, 1], rows=500)
    first, last = fit_view_weights(views[:, [0, 2]], y)
    assert fit_positive_view_weights(views, y) == pytest.approx([first, 0, last])


def test_separated_views_stop_at_the_soft_target():
    y = np.arange(98) % 3
    views = np.eye(3)[y][:, None]
    assert softmax(fit_view_weights(views, y) @ views).max(axis=1) == pytest.approx(0.99)
