"""An ensemble in a real study, with no extras."""

import json

import numpy as np
import pytest

import tarazu
from tarazu.evaluation.predictions import Predictions
from tarazu.model.ensemble import weights_of

pytestmark = pytest.mark.pipeline

FOREST = "_target_: sklearn.ensemble.RandomForestClassifier\nn_estimators: 10\n"


def test_an_ensemble_is_ranked_saved_and_kept_up_to_date(study, sample):
    for name, text in {
        "forest": FOREST,
        "tfidf_svm": study.git("show", "HEAD~:conf/classifiers/tfidf_svm.yaml"),
    }.items():
        (study.path / f"conf/classifiers/{name}.yaml").write_text(text)
    study.commit()
    overrides = "+classifiers/meta=ensemble", "selection.incumbent=ensemble"
    done = study.run("dvc", "exp", "run", "-n", "pooled", *(f"-S{line}" for line in overrides))
    assert "ensemble leaves out what no model file can hold: forest" in done.stderr
    assert "'classify@own_nb' didn't change" in done.stdout

    board, best = (
        study.json("reports/news/classifiers.json"),
        study.json("reports/news/metrics.json"),
    )
    assert best["best"]["name"] == "ensemble"
    assert board["ensemble"]["log_loss"] < 1.1 * min(row["log_loss"] for row in board.values())
    weights = study.json("reports/news/details.json")["classifiers"]["ensemble"]["weights"]
    assert "pools, with these weights" in (study.path / "reports/index.html").read_text()
    member = tarazu.load(study.path / "data/models/news/ensemble/model.tarazu")
    final = tarazu.load(study.path / "data/models/best.tarazu")
    assert set(weights_of(final)) <= set(weights_of(member)) < set(board) - {"forest", "ensemble"}
    assert weights == pytest.approx(weights_of(member), abs=1e-4)
    assert final.trained_on.startswith("400 ")

    command = "tarazu", "predict", "data/raw/sample.jsonl", "--explain", "--accuracy", "0.8"
    lines = study.run(*command, "--model", "data/models/news/ensemble/model.tarazu").stdout
    results = list(map(json.loads, lines.splitlines()))
    assert all(result["words"] for result in results)
    printed = np.array([result["probability"] for result in results])
    test = Predictions.read(study.path / "reports/news/predictions/ensemble.csv").on("test")
    assert np.abs(test.probabilities.max(axis=1)[:, None] - printed).min(axis=1).max() < 2e-5
    assert "ensemble" in study.run("tarazu", "table").stdout

    study.run("tarazu", "promote", "pooled")
    study.repro()
    study.commit()
    study.run("tarazu", "check")
    refusal = study.run("tarazu", "tune", "-S", "classifiers.ensemble.min_gain=0,0.1", check=False)
    assert "ensemble needs no search" in refusal.stderr

    # A member changes, and one that it had pooled leaves the sweep.
    gone, *_ = weights_of(member)
    leaves, changes = f"-S~classifiers.{gone}", "-Sclassifiers.forest.n_estimators=5"
    study.run("dvc", "exp", "run", leaves, changes)
    assert gone not in weights_of(
        tarazu.load(study.path / "data/models/news/ensemble/model.tarazu")
    )
    assert json.loads(study.run("dvc", "status", "--json").stdout) == {}
    review = study.run("tarazu", "review", "--classifier", "ensemble").stdout
    assert "log" in review.lower()
