from functools import partial

import numpy as np
import pytest

from tarazu.calibration.cross_fit import cross_fit
from tarazu.calibration.pool import Pool
from tarazu.evaluation.metrics import log_loss

SHARES = np.array([0.5, 0.3, 0.15, 0.05])
fit = partial(Pool.fit, min_gain=0.005)


def members(rows, strengths, seed=0):
    """Exact log posteriors (n, M, K), each from its own noisy look at the label, and the labels."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(SHARES), rows, p=SHARES)
    strengths = np.array(strengths)[:, None]
    looks = strengths * np.eye(4)[y][:, None] + rng.normal(size=(rows, len(strengths), 4))
    return normalised(strengths * looks + np.log(SHARES)), y


def noise(rows, count, seed=1):
    return normalised(np.random.default_rng(seed).normal(size=(rows, count, 4)))


def normalised(logits):
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def test_independent_evidence_adds_up_as_bayes_rule_has_it():
    np.testing.assert_allclose(fit(*members(20_000, [1, 1.5])).weights, 1, atol=0.05)


def test_copies_noise_and_a_contrary_member_are_dropped():
    good, y = members(1000, [1.5, 1.5])
    contrary, blank = normalised(-members(1000, [1.5])[0]), np.log(SHARES) + 0 * good[:, :1]
    weights = fit(np.hstack([noise(1000, 2), contrary, blank, good, good[:, :1]]), y).weights
    assert not weights[:4].any()
    assert weights[5] > 0.8
    assert sorted(weights[[4, 6]] > 0) == [False, True]


def test_a_member_that_is_too_sure_is_tempered():
    good, y = members(2000, [1.5, 1.5])
    good[:, 1] = normalised(10 * good[:, 1])
    assert fit(good, y).weights == pytest.approx([1, 0.1], rel=0.2)


def test_a_few_rows_leave_the_weights_near_equal_shares():
    fresh, truth = members(5000, [1.5] * 3, seed=99)
    alone = log_loss(truth, np.exp(fresh[:, 0]))
    pools = [fit(*members(8, [1.5] * 3, seed)) for seed in range(30)]
    losses = [log_loss(truth, pool.predict_proba(fresh)) for pool in pools]
    assert np.mean(losses) < 0.85 * alone
    assert max(losses) < 1.1 * alone


def test_members_of_pure_noise_flatter_the_fit_and_not_the_cross_fit():
    fitted, crossed = [], []
    for seed in range(8):
        y, scores = members(60, [1], seed)[1], noise(60, 12, seed + 100)
        chance = log_loss(y, np.tile(SHARES, (60, 1)))
        fitted.append(log_loss(y, fit(scores, y).predict_proba(scores)) - chance)
        crossed.append(log_loss(y, cross_fit(fit, scores, y, None, seed)) - chance)
    assert np.mean(fitted) < 0 < np.mean(crossed) < 0.2


def test_one_member_always_stays_and_no_class_is_ruled_out():
    scores, y = members(400, [2])
    pool = fit(normalised(-scores[y < 3]), y[y < 3])
    assert 0 < pool.weights[0] < 0.01
    np.testing.assert_allclose(pool.predict_proba(scores)[0, :3], SHARES[:3], atol=0.08)
    assert pool.predict_proba(scores).min() > 1e-3
