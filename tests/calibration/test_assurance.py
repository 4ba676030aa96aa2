import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from tarazu import InputError, storage
from tarazu.calibration.assurance import _BUDGET_SHARES, CONFIDENCE, TrackRecord

# A population of equally likely rows, by their top probability.
SURENESS = 0.5 + expit(np.linspace(-4, 7, 5000)) / 2


def record(top, correct, groups=None):
    return TrackRecord.from_held_out(np.column_stack([1 - top, top]), correct.astype(int), groups)


def simulate(chance, rows, accuracy, trials):
    """The true accuracy and share labelled, for each trial that grants a threshold."""
    rng = np.random.default_rng(0)
    outcomes = []
    for _ in range(trials):
        drawn = rng.integers(len(SURENESS), size=rows)
        threshold = record(SURENESS[drawn], rng.random(rows) < chance[drawn])._lowest_proven(
            accuracy
        )
        if threshold is not None:
            labelled = threshold <= SURENESS
            outcomes.append((chance[labelled].mean(), labelled.mean()))
    return np.reshape(outcomes, (-1, 2)).T


@pytest.mark.parametrize("rows", [150, 2000])
@pytest.mark.parametrize(
    "chance",
    [
        SURENESS,
        SURENESS**3,
        np.full(len(SURENESS), 0.899),
        np.where(SURENESS > 0.995, 0.8, SURENESS),
    ],
    ids=["calibrated", "too bold", "just short everywhere", "worst where surest"],
)
def test_the_promise_is_broken_no_more_often_than_stated(chance, rows):
    accuracies, _ = simulate(chance, rows, 0.9, trials=600)
    assert np.sum(accuracies < 0.9) / 600 <= 1 - CONFIDENCE


def test_the_error_budget_is_spent_once():
    assert sum(_BUDGET_SHARES.values()) == pytest.approx(1)


def test_labels_nearly_as_much_as_knowing_the_truth_would():
    running = np.cumsum(SURENESS[::-1]) / np.arange(1, len(SURENESS) + 1)
    _, shares = simulate(SURENESS, 2000, 0.95, trials=100)
    assert shares.sum() / 100 > 0.9 * np.mean(running >= 0.95)


def test_a_model_that_is_accurate_enough_labels_all_but_rows_less_sure_than_any_on_record():
    assert record(np.linspace(0.6, 0.7, 500), np.ones(500, bool)).threshold(0.95) == 0.6


def test_a_refusal_names_an_accuracy_that_is_granted():
    top = SURENESS[::25]
    track = record(top, np.random.default_rng(0).random(200) < top)
    with pytest.raises(
        InputError, match=r"200 distinct held-out rows cannot show .* 0.99 with 95%"
    ) as error:
        track.threshold(0.99)
    accuracy, share = re.search(r"support (\S+), .* about (\d+)%", str(error.value)).groups()
    assert float(accuracy) > 0.8
    assert np.mean(top >= track.threshold(float(accuracy))) == pytest.approx(
        int(share) / 100, abs=0.01
    )


def test_a_model_that_is_never_right_supports_nothing():
    with pytest.raises(InputError, match="no lower accuracy either"):
        record(np.full(50, 0.9), np.zeros(50, bool)).threshold(0.5)


def test_duplicates_count_once():
    top, correct = np.full(300, 0.99), np.ones(300, bool)
    assert record(top, correct).threshold(0.95) <= 0.99
    with pytest.raises(InputError, match="30 distinct held-out rows"):
        record(top, correct, np.arange(300) // 10).threshold(0.95)


@pytest.mark.parametrize("accuracy", [0, 1, 95, float("nan")])
def test_refuses_an_impossible_accuracy(accuracy):
    with pytest.raises(InputError, match="above 0 and below 1"):
        record(SURENESS, SURENESS > 0.6).threshold(accuracy)


def test_a_saved_record_gives_the_same_threshold(tmp_path):
    track = record(SURENESS, SURENESS > 0.6)
    storage.save(tmp_path / "track", track)
    assert storage.load(tmp_path / "track", TrackRecord).threshold(0.95) == track.threshold(0.95)


def test_rows_that_would_be_flagged_prove_nothing():
    # The flagged rows are all right, and would carry the others over 0.9.
    top, unfamiliar = np.full(2000, 0.99), np.arange(2000) < 1000
    track = record(top, unfamiliar | (np.arange(2000) % 8 > 0))
    assert track.threshold(0.9) <= 0.99
    flagged = replace(track, unfamiliar=unfamiliar)
    with pytest.raises(InputError, match="labels about 50% of rows"):
        flagged.threshold(0.9)
    limits = flagged.thresholds(0.8, np.ones(2, int), np.array([False, True]))
    assert limits.tolist() == [0.99, np.inf]
