import numpy as np
import pytest
from scipy.special import softmax

from tarazu.evaluation.metrics import METRICS
from tarazu.evaluation.predictions import Predictions
from tarazu.evaluation.selection import choose


def run(skill, rows, seed, boldness=1):
    y, ids = np.arange(rows) % 3, np.arange(rows)
    noise = np.random.default_rng(seed).normal(size=(rows, 3))
    probabilities = softmax(boldness * skill * (skill * np.eye(3)[y] + noise), axis=1)
    return Predictions(ids, ids, ["validation"] * rows, y, probabilities, "abc")


@pytest.mark.parametrize(("rows", "winner"), [(12, "stack"), (3000, "other")])
def test_only_a_clear_lead_unseats_the_incumbent(rows, winner):
    runs = {"stack": run(1.0, rows, 0), "other": run(1.5, rows, 1)}
    choice = choose(runs, METRICS["log_loss"], runs, "stack")
    assert (choice.ranked[0], choice.winner) == ("other", winner)
    assert ("stack" in choice.tied) == (winner == "stack")
    assert choose(runs, METRICS["log_loss"], runs, None).winner == "other"


@pytest.mark.parametrize(("metric", "winner"), [("log_loss", "modest"), ("accuracy", "bold")])
def test_the_metric_decides(metric, winner):
    runs = {"modest": run(1.0, 3000, 0), "bold": run(1.4, 3000, 1, boldness=9)}
    assert choose(runs, METRICS[metric], runs, "stack").winner == winner


def test_a_winner_that_cannot_be_saved_is_named():
    runs = {"forest": run(2, 900, 0), "stack": run(1, 900, 1), "weak": run(0.3, 900, 2)}
    choice = choose(runs, METRICS["log_loss"], ["stack", "weak"], "stack")
    assert (choice.winner, choice.unsaveable) == ("stack", "forest")
