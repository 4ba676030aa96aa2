from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest

from tarazu.errors import InputError
from tarazu.evaluation import metrics, resampling
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import Metric
from tarazu.evaluation.paired import Verdict, compare, holm, intervals, mcnemar, ties_with_best
from tarazu.evaluation.predictions import Predictions

EVEN, RARE = [1] * 7, [40, 25, 15, 8, 4, 2, 1, 1, 1, 1]


def top2(y, probabilities):
    return (np.argsort(-probabilities, axis=1)[:, :2] == y[:, None]).any(axis=1).mean()


def median_loss(y, probabilities):
    return np.median(-np.log(probabilities[np.arange(len(y)), y]))


TOP2, MEDIAN = Metric("top2", top2, True), Metric("median", median_loss, False)
EVERY = metrics.METRICS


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
        for name in EVERY:
            change = compare(EVERY[name], matched, draws=199)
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
    verdicts = [compare(metrics.ece, match(*pair), draws=199).verdict for pair in pairs]
    assert verdicts.count(Verdict.UNCLEAR) >= 190


@pytest.mark.parametrize("sizes", [EVEN, [7, 3]])
def test_a_planted_difference_is_found_in_the_right_direction(sizes):
    weak, strong = two_runs(np.random.default_rng(0), 1000, sizes, skills=(1.2, 1.6))
    for name in set(EVERY) - {"ece"}:
        assert compare(EVERY[name], match(weak, strong)).verdict == Verdict.BETTER
        assert compare(EVERY[name], match(strong, weak)).verdict == Verdict.WORSE
    too_sure = replace(strong, probabilities=softmax(4 * np.log(strong.probabilities), axis=1))
    assert compare(metrics.ece, match(strong, too_sure)).verdict == Verdict.WORSE
    assert compare(metrics.accuracy, match(strong, too_sure)).verdict == Verdict.UNCLEAR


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
            change = compare(EVERY[name], matched, draws=199)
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


@pytest.mark.parametrize("name", [name for name in EVERY if name != "auc"] + ["top2"])
def test_resampled_sums_equal_the_metric_on_resampled_rows(name):
    metric, runs = EVERY.get(name, TOP2), two_runs(np.random.default_rng(0), 60, RARE, copies=2)
    base, head = resampling.resamplers(metric, 20, *runs)
    slow_base, slow_head = (
        resampling.CallResampler(metric, each, each.groups, 20) for each in runs
    )
    assert isinstance(head, resampling.SumResampler)
    np.testing.assert_allclose(head.bootstrap_errors(), slow_head.bootstrap_errors(), atol=1e-12)
    np.testing.assert_allclose(
        head.permutation_differences(base), slow_head.permutation_differences(slow_base), atol=1e-12
    )


@pytest.mark.parametrize("sizes", [[7, 3], [3, 2, 1]])
def test_the_aucs_interval_is_as_wide_as_its_plain_bootstrap(sizes):
    _, head = two_runs(np.random.default_rng(0), 400, sizes, skills=(1, 1))
    [fast], slow = (
        resampling.resamplers(metrics.auc, 300, head),
        resampling.CallResampler(metrics.auc, head, head.groups, 300),
    )
    assert fast.bootstrap_errors().std() == pytest.approx(slow.bootstrap_errors().std(), rel=0.05)


@pytest.mark.parametrize("metric", [TOP2, MEDIAN])
def test_a_users_metric_finds_a_real_change_and_seldom_a_false_one(metric):
    rng = np.random.default_rng(0)
    weak, strong = two_runs(rng, 1000, EVEN, skills=(1.2, 1.6))
    assert compare(metric, match(weak, strong)).verdict == Verdict.BETTER
    assert compare(metric, match(strong, weak)).verdict == Verdict.WORSE
    assert ties_with_best({"weak": weak, "strong": strong}, metric, "strong") == {"strong"}
    low, high = intervals(strong, [metric])[metric.name]
    assert low < metric(strong.y, strong.probabilities) < high < low + 0.2
    equals = (match(*two_runs(rng, 80, EVEN, skills=(1, 1))) for _ in range(60))
    assert [compare(metric, m, 59).verdict for m in equals].count(Verdict.UNCLEAR) >= 55


def test_a_users_share_of_rows_gets_the_interval_that_accuracy_does():
    y = np.arange(40) % 3
    found = intervals(run(y, np.eye(3)[y]), [metrics.accuracy, TOP2])
    assert found["top2"] == found["accuracy"]


def test_a_function_that_some_resamples_break_still_gets_an_interval():
    def recall_of_rare(y, probabilities):
        return int((probabilities.argmax(axis=1)[y == 1] == 1).sum()) / int((y == 1).sum())

    y, guessed = np.array([0] * 30 + [1] * 3), [0] * 31 + [1] * 2
    found = intervals(run(y, np.eye(2)[guessed]), [Metric("rare", recall_of_rare, True)])
    assert found == {"rare": (0, 1)}


@pytest.mark.parametrize("value", [None, np.nan, np.inf])
def test_a_metric_with_no_value_has_no_interval_and_no_verdict(value):
    metric, runs = Metric("m", lambda *_: value, True), two_runs(np.random.default_rng(0), 20, EVEN)
    assert metrics.summary(runs[0].y, runs[0].probabilities, [metric]) == {"m": None}
    assert intervals(runs[0], [metric]) == {"m": None}
    assert compare(metric, match(*runs)).verdict == Verdict.NOT_COMPARABLE


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda y, _: y[99], "metrics.m raised IndexError"),
        (lambda y, _: y, r"metrics.m returned array\(.*one number"),
        (lambda *_: "0.5", "metrics.m returned '0.5'"),
    ],
)
def test_a_broken_metric_is_named(function, message):
    with pytest.raises(InputError, match=message):
        intervals(two_runs(np.random.default_rng(0), 20, EVEN)[0], [Metric("m", function, True)])


def test_a_metric_cannot_change_the_rows():
    y, p = np.array([1, 0]), np.array([[0.1, 0.9], [0.8, 0.2]])
    Metric("m", lambda y, p: y.sort() or p.sort(), True)(y, p)
    assert metrics.accuracy(y, p) == 1


def test_ties_with_the_best_are_its_equals_and_its_copies():
    best, equal = two_runs(np.random.default_rng(0), 600, EVEN)
    weak, _ = two_runs(np.random.default_rng(0), 600, EVEN, skills=(1, 1))
    runs = {"best": best, "copy": best, "equal": equal, "weak": weak, "apart": best[best.y == 0]}
    assert ties_with_best(runs, metrics.log_loss, "best") == {"best", "copy", "equal"}


def test_only_identical_predictions_are_the_same():
    base, head = two_runs(np.random.default_rng(0), 80, EVEN, shared=0.9999)
    assert compare(metrics.log_loss, match(base, base)).verdict == Verdict.SAME
    assert compare(metrics.accuracy, match(base, head)).verdict == Verdict.UNCLEAR


@pytest.mark.parametrize(("fixed", "verdict"), [(9, Verdict.UNCLEAR), (10, Verdict.BETTER)])
def test_accuracy_follows_mcnemar(fixed, verdict):
    y, row = np.zeros(200, int), np.arange(200)
    base, head = run(y, np.eye(2)[(row < fixed) * 1]), run(y, np.eye(2)[(row >= 198) * 1])
    change = compare(metrics.accuracy, match(base, head))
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
    assert holm([0.04, 0.01], tests=5) == pytest.approx([0.16, 0.05])
