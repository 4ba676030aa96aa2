from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest

from tarazu.evaluation import metrics, resampling
from tarazu.evaluation.matching import match
from tarazu.evaluation.paired import Verdict, compare, holm, intervals, mcnemar
from tarazu.evaluation.predictions import Predictions

EVEN, RARE = [1] * 7, [40, 25, 15, 8, 4, 2, 1, 1, 1, 1]


def run(y, probabilities, groups=None):
    ids = np.arange(len(y))
    groups = ids if groups is None else groups
    return Predictions(
        ids, groups, ["test"] * len(y), y, probabilities, range(len(probabilities.T))
    )


def two_runs(rng, rows, sizes, copies=1, shared=0.7, skills=(2, 2)):
    """Calibrated models that see the label through noise, of which they share a part."""
    prior = np.divide(sizes, sum(sizes))
    y = rng.choice(len(sizes), rows // copies, p=prior)
    common, *own = rng.normal(size=(3, len(y), len(sizes)))
    groups = np.repeat(np.arange(len(y)), copies)
    runs = []
    for noise, skill in zip(own, skills, strict=True):
        seen = skill * np.eye(len(sizes))[y] + shared**0.5 * common + (1 - shared) ** 0.5 * noise
        runs.append(run(y[groups], softmax(skill * seen + np.log(prior), axis=1)[groups], groups))
    return runs


def names_for(sizes):
    return [name for name in metrics.METRICS if name != "auc" or len(sizes) == 2]


@pytest.mark.parametrize(
    ("rows", "sizes", "copies", "shared"),
    [
        (80, EVEN, 1, 0.7),
        (80, RARE, 1, 0.98),
        (200, RARE, 1, 0.0),
        (200, EVEN, 5, 0.7),
        (80, [19, 1], 1, 0.7),
        (200, [7, 3], 4, 0.7),
    ],
)
def test_equally_good_runs_seldom_get_a_verdict(rows, sizes, copies, shared):
    rng, trials, claims = np.random.default_rng(0), 200, Counter()
    for _ in range(trials):
        matched = match(*two_runs(rng, rows, sizes, copies, shared))
        for name in names_for(sizes):
            change = compare(name, matched, draws=199)
            claimed = change.verdict in (Verdict.BETTER, Verdict.WORSE)
            claims[name] += claimed
            if change.p is not None:
                assert claimed == (change.low > 0 or change.high < 0) == (change.p <= 0.05)
    # 8% is two standard errors of this simulation above 5%.
    assert max(claims.values()) <= 0.08 * trials
    assert claims.total() <= 0.05 * trials * len(claims)


def test_calibrated_runs_of_unequal_skill_seldom_differ_in_ece():
    rng = np.random.default_rng(0)
    pairs = (two_runs(rng, 200, EVEN, skills=(1.5, 2.5)) for _ in range(200))
    verdicts = [compare("ece", match(*pair), draws=199).verdict for pair in pairs]
    assert verdicts.count(Verdict.UNCLEAR) >= 190


@pytest.mark.parametrize("sizes", [EVEN, [7, 3]])
def test_a_planted_difference_is_found_in_the_right_direction(sizes):
    weak, strong = two_runs(np.random.default_rng(0), 1000, sizes, skills=(1.2, 1.6))
    for name in set(names_for(sizes)) - {"ece"}:
        assert compare(name, match(weak, strong)).verdict == Verdict.BETTER
        assert compare(name, match(strong, weak)).verdict == Verdict.WORSE
    too_sure = replace(strong, probabilities=softmax(4 * np.log(strong.probabilities), axis=1))
    assert compare("ece", match(strong, too_sure)).verdict == Verdict.WORSE
    assert compare("accuracy", match(strong, too_sure)).verdict == Verdict.UNCLEAR


@pytest.mark.parametrize(("rows", "copies"), [(200, 1), (400, 4)])
def test_intervals_cover_the_true_values(rows, copies):
    rng, sizes, skills, trials = np.random.default_rng(0), [7, 3], (1.2, 1.6), 120
    truth = two_runs(rng, 100_000, sizes, skills=skills)
    before, after = (metrics.summary(r.y, r.probabilities, metrics.METRICS) for r in truth)
    covered = Counter()
    for _ in range(trials):
        base, head = two_runs(rng, rows, sizes, copies, skills=skills)
        matched = match(base, head)
        for name, (low, high) in intervals(head, metrics.METRICS).items():
            covered[name] += low <= after[name] <= high
        for name in metrics.METRICS:
            change = compare(name, matched, draws=199)
            covered[name, "paired"] += change.low <= after[name] - before[name] <= change.high
    assert min(covered.values()) >= 0.89 * trials


def test_pooling_many_groups_keeps_the_width_of_an_interval():
    _, head = two_runs(np.random.default_rng(0), 20_000, EVEN)
    low, high = intervals(head, ["log_loss"])["log_loss"]
    error = metrics.row_log_loss(head.y, head.probabilities).std() / len(head) ** 0.5
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.1)


def test_a_run_with_no_errors_is_still_in_doubt():
    y = np.arange(40) % 2
    assert intervals(run(y, np.eye(2)[y]), ["accuracy"]) == {"accuracy": (0.9124, 1.0)}


@pytest.mark.parametrize("name", names_for(RARE))
def test_resampled_sums_equal_the_metric_on_resampled_rows(name):
    _, head = two_runs(np.random.default_rng(0), 60, RARE, copies=2)
    sums = resampling.sums_of(name, head.y, head.probabilities, head.groups)
    drawn = resampling._times_drawn(30, 20).astype(int)
    for times, fast in zip(drawn, sums.score(sums.bootstrap(20)), strict=True):
        rows = head[np.repeat(np.arange(60), times[head.groups])]
        assert fast == pytest.approx(metrics.METRICS[name](rows.y, rows.probabilities))


def test_only_identical_predictions_are_the_same():
    base, head = two_runs(np.random.default_rng(0), 80, EVEN, shared=0.9999)
    assert compare("log_loss", match(base, base)).verdict == Verdict.SAME
    assert compare("accuracy", match(base, head)).verdict == Verdict.UNCLEAR


@pytest.mark.parametrize(("fixed", "verdict"), [(9, Verdict.UNCLEAR), (10, Verdict.BETTER)])
def test_accuracy_follows_mcnemar(fixed, verdict):
    y, row = np.zeros(200, int), np.arange(200)
    base, head = run(y, np.eye(2)[(row < fixed) * 1]), run(y, np.eye(2)[(row >= 198) * 1])
    change = compare("accuracy", match(base, head))
    assert (change.verdict, change.p) == (verdict, pytest.approx(binomtest(2, 2 + fixed).pvalue))


@pytest.mark.parametrize(
    ("broken", "fixed", "p"), [(2, 10, 0.038574), (0, 0, 1), (4, 4, 1), (4900, 5100, 0.046586)]
)
def test_mcnemar_gives_known_values(broken, fixed, p):
    assert mcnemar(np.repeat([-1, 1], [broken, fixed]))[1] == pytest.approx(p, abs=1e-6)


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_mcnemar_on_groups_equals_trying_every_sign(gains):
    sizes = [abs(np.dot(signs, gains)) for signs in product([-1, 1], repeat=len(gains))]
    explained, p = mcnemar(np.array(gains, int))
    assert p == pytest.approx(np.mean(np.array(sizes) >= abs(sum(gains))))
    assert (p <= 0.05) == (abs(sum(gains)) > explained + 1)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([]) == []
