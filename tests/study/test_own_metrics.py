import json

import numpy as np
import pytest

from tarazu.errors import InputError
from tarazu.study import paths
from tarazu.study.metrics import metrics_of

TOP_K = {"_target_": "sklearn.metrics.top_k_accuracy_score", "higher_is_better": True}


def test_a_declared_function_follows_ours_and_gets_its_arguments():
    metrics = metrics_of({"metrics": {"top1": TOP_K | {"k": 1}, "top2": TOP_K}})
    assert [*metrics] == ["accuracy", "macro_f1", "log_loss", "brier", "ece", "top1", "top2"]
    y, p = np.arange(3), np.tile([0.5, 0.3, 0.2], (3, 1))
    assert [metrics[name](y, p) for name in ("top1", "top2")] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [
        ("auc", TOP_K, "tarazu has a metric of that name"),
        ("m", {"_target_": "math.sqrt"}, "higher_is_better: true or false"),
        ("m", TOP_K | {"_target_": "nowhere.f"}, "nowhere.f cannot be imported"),
        ("m", TOP_K | {"_target_": "math.pi"}, "is not a function"),
    ],
)
def test_a_wrong_entry_is_named(name, entry, message):
    with pytest.raises(InputError, match=f"metrics.{name}.*{message}"):
        metrics_of({"metrics": {name: entry}})


@pytest.mark.pipeline
def test_cut_predictions_change_no_figure(study):
    def figures():
        study.repro("report_news")
        return study.json(paths.LEADERBOARD), study.json(paths.DETAILS)["classifiers"]

    study.edit("conf/config.yaml", "metrics: {}", f"metrics: {json.dumps({'top2': TOP_K})}")
    whole = figures()
    study.commit()
    study.edit("src/tarazu/evaluation/predictions.py", "MOST_BYTES = ", "MOST_BYTES = 0 * ")
    assert figures() == whole
    assert '"kept"": 1' in (study.path / paths.predictions("own_nb")).read_text()
    review = json.loads(study.run("tarazu", "review", "--json", "--classifier", "own_nb").stdout)
    assert review["news"]["top2"]["head"] == whole[0]["own_nb"]["top2"]
    assert "news" not in review["notes"]
