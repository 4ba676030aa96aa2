"""`tarazu predict` with the svm study's model."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tarazu.corpus.numeric import read_numeric_table
from tarazu.corpus.split import split_rows
from tarazu.corpus.table import identify_table
from tarazu.svm.fitting import fit_table

SETTINGS = {"seed": 0, "platt": {}, "svc": {"kernel": "rbf", "C": 4, "gamma": "scale"}}


@pytest.fixture
def model(tmp_path, patients):
    patients.to_csv(tmp_path / "a.csv", index=False)
    table = identify_table(*read_numeric_table(tmp_path / "a.csv"), source="a.csv")
    model, _ = fit_table(table, split_rows(table.labels, 0, 0.2, 0.2), SETTINGS)
    model.save(tmp_path / "svm.tarazu")
    return model


@pytest.fixture
def predict(tmp_path, model):
    def predict(frame, *options):
        program = [sys.executable, "-X", "importtime", "-m", "tarazu", "predict"]
        command = [*program, "--model", tmp_path / "svm.tarazu", *options]
        rows = frame.to_csv(index=False, na_rep="?")
        return subprocess.run(command, input=rows, capture_output=True, encoding="utf-8")

    return predict


def test_new_rows_get_the_models_probabilities_without_scikit_learn(predict, model, patients):
    rows = patients[["ward", "income", "patient_id", "dose"]].replace({"east": "unseen"})
    done = predict(rows, "--top", "3", "--csv")
    assert " sklearn" not in done.stderr
    assert " pandas" not in done.stderr
    results = pd.read_csv(io.StringIO(done.stdout))
    assert results["id"].tolist() == rows["patient_id"].tolist()
    assert results["label"].tolist() == model.predict(rows).tolist()
    ascending = results[["probability_3", "probability_2", "probability_1"]]
    np.testing.assert_allclose(ascending, np.sort(model.predict_proba(rows)), atol=6e-7)


def test_an_accuracy_is_not_promised_for_rows_that_lack_what_it_rests_on(predict, patients):
    rows = pd.DataFrame({"dose": [0, 0, None], "income": [5e4, None, None], "ward": "north"})
    rows.loc[2, "ward"] = None
    results = list(map(json.loads, predict(rows, "--accuracy", "0.7").stdout.splitlines()))
    assert [result["label"] for result in results] == ["mild", None, None]
    assert (results[1]["suggested"], results[2]["warning"]) == ("mild", "no values")
    assert (results[2]["suggested"], results[2]["probability"]) == (None, None)
    assert 'no value for "dose"' in predict(patients.assign(dose=None), "--accuracy", "0.7").stderr


def test_an_accuracy_is_not_promised_for_rows_in_other_units(predict, patients):
    rows = pd.concat([patients[:40], patients[:40].assign(income=1000 * patients["income"])])
    results = pd.read_json(io.StringIO(predict(rows, "--accuracy", "0.7").stdout), lines=True)
    assert results["warning"].fillna("").tolist() == [""] * 40 + ["out of range"] * 40
    assert results["review"][40:].all()
    assert not results["review"][:40].all()


def test_what_cannot_be_labelled_is_refused(predict, patients):
    for done, cause in (
        (predict(patients.drop(columns="ward")), 'the model reads "ward"'),
        (predict(patients, "--explain"), "leave out --text and --explain"),
    ):
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr
