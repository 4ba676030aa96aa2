import numpy as np
import pytest
from scipy.special import softmax

from tarazu.evaluation.metrics import accuracy, log_loss
from tarazu.evaluation.predictions import Predictions
from tarazu.evaluation.repeats import Standing, overlap_of, standings


def study(rng, skills, rows=400, share=0.2, seeds=5):
    """Models that see the label through noise which stays with a row from seed to seed."""
    y = rng.integers(3, size=rows)
    scored = [np.sort(rng.permutation(rows)[: int(share * rows)]) for _ in range(seeds)]
    settings = {}
    for name, skill in enumerate(skills):
        seen = skill * np.eye(3)[y] + rng.normal(size=(rows, 3))
        settings[name] = {}
        for seed, ids in enumerate(scored):
            p = softmax(seen[ids] + 0.2 * rng.normal(size=(len(ids), 3)), axis=1)
            settings[name][seed] = Predictions(ids, ids, ["test"] * len(ids), y[ids], p, "abc")
    return settings


def worse(settings, metric=log_loss):
    return [k for k, result in standings(settings, metric).items() if result.standing == "worse"]


def test_random_splits_share_their_test_share_of_rows():
    runs = study(np.random.default_rng(0), [1], rows=5000)[0]
    assert overlap_of([*runs.values()]) == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    ("share", "seeds", "models", "metric"),
    [
        (0.2, 10, 2, log_loss),
        (0.2, 3, 2, log_loss),
        (0.8, 3, 2, log_loss),
        (1, 3, 2, accuracy),
        (0.2, 1, 6, log_loss),
    ],
)
def test_equally_good_settings_are_seldom_told_apart(share, seeds, models, metric):
    rng = np.random.default_rng(0)
    studies = (study(rng, [1] * models, 300, share, seeds) for _ in range(150))
    assert sum(bool(worse(settings, metric)) for settings in studies) <= 0.08 * 150


@pytest.mark.parametrize(("share", "seeds"), [(0.2, 5), (0.2, 2), (0.8, 5), (1, 5)])
def test_a_weaker_setting_is_found_and_a_copy_is_the_same(share, seeds):
    settings = study(np.random.default_rng(0), [0.5, 1.5], 1000, share, seeds)
    results = standings(settings | {"copy": settings[1]}, log_loss)
    assert {key: result.standing for key, result in results.items()} == {
        1: Standing.BEST,
        "copy": Standing.SAME,
        0: Standing.WORSE,
    }


def test_the_best_of_many_equal_trials_seldom_beats_its_baseline():
    rng, false = np.random.default_rng(0), {1: 0, 20: 0}
    for _ in range(100):
        baseline, *tried = study(rng, [1] * 21, 200, 1, 1).values()
        best = min(tried, key=lambda runs: log_loss(runs[0].y, runs[0].probabilities))
        for trials in false:
            results = standings({"HEAD": baseline, "tuned": best}, log_loss, {"tuned": trials})
            false[trials] += results["HEAD"].standing == Standing.WORSE
    assert false[20] <= 5 < 15 < false[1]


def test_a_clear_gain_outlasts_the_correction_for_any_search():
    settings = study(np.random.default_rng(0), [0.5, 1.5], 1000, 1, 1)
    assert standings(settings, log_loss, {0: 10_000, 1: 10_000})[0].standing == Standing.WORSE


def test_five_seeds_find_the_weak_among_many():
    skills = [2, 1.98, *np.linspace(0.3, 1, 16)]
    assert sorted(worse(study(np.random.default_rng(0), skills, 1000), accuracy)) == [*range(2, 18)]


def test_a_setting_gains_nothing_from_having_run_only_the_easiest_seed():
    [runs] = study(np.random.default_rng(0), [1.5]).values()
    easiest = min(runs, key=lambda seed: log_loss(runs[seed].y, runs[seed].probabilities))
    rows = runs[easiest]
    blurred = 0.98 * rows.probabilities + 0.02 / 3
    lucky = Predictions(rows.ids, rows.groups, rows.splits, rows.y, blurred, "abc")
    results = standings({"lucky": {easiest: lucky}, "steady": runs}, log_loss)
    assert results["lucky"].value < results["steady"].value
    assert list(results) == ["steady", "lucky"]


def test_a_gap_that_is_the_same_for_every_seed_is_tested_on_rows():
    def always(guess):
        y = np.arange(100) % 2
        p = np.eye(2)[guess(y)]
        ids = {seed: np.arange(100) + 100 * seed for seed in range(5)}
        return {seed: Predictions(i, i, ["test"] * 100, y, p, "ab") for seed, i in ids.items()}

    first_wrong = always(lambda y: np.r_[1, y[1:]])
    settings = {"right": always(np.copy), "one off": first_wrong, "zero": always(np.zeros_like)}
    assert worse(settings, accuracy) == ["zero"]
