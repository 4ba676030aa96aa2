"""`table=file` through the real pipeline."""

import numpy as np
import pytest

import tarazu
from tarazu.evaluation.predictions import Predictions


@pytest.fixture
def table_study(checkout, patients):
    patients.to_csv(checkout.path / "data/raw/table.csv", index=False)
    checkout.edit("conf/config.yaml", "table: synthetic", "table: file")
    checkout.run("tarazu", "compose")
    checkout.repro("report_svm")
    return checkout


def test_a_multiclass_table_is_reported_and_compared(table_study, patients):
    study = table_study
    metrics = study.json("reports/svm/metrics.json")
    assert list(metrics["searched"]) == ["C", "gamma"]
    assert metrics["decision_max_abs_error"] < 1e-8
    assert metrics["test"]["accuracy"] > 0.75
    assert metrics["test"]["auc"] > 0.9
    # The report's test figures are those of the model file.
    rows = Predictions.read(study.path / "reports/svm/predictions.csv").on("test")
    saved = tarazu.load(study.path / "data/models/svm.tarazu").predict_proba(patients)
    assert np.abs(rows.probabilities[:, None] - saved).max(axis=2).min(axis=1).max() < 1e-5
    study.commit("Study the table")

    study.run("dvc", "exp", "run", "report_svm", "--name", "blunt", "-S", "svc.gamma=1000")
    assert list(study.json("reports/svm/metrics.json")["searched"]) == ["C"]
    assert "worse" in study.run("tarazu", "review", "HEAD").stdout
    assert "blunt" in study.run("tarazu", "rank", "--study", "svm").stdout
