import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tarazu.errors import InputError
from tarazu.evaluation import predictions
from tarazu.evaluation.metrics import summary
from tarazu.evaluation.predictions import Predictions
from tarazu.study import paths
from tarazu.study.predictions import load_predictions, save_predictions


def verdicts(review, study):
    return {name: figures["verdict"] for name, figures in review[study].items()}


def test_an_untouched_workspace_is_the_same(reports):
    review = reports.json("review")
    for study in ("svm", "news"):
        assert set(verdicts(review, study).values()) == {"same"}
        assert all(
            [*m] == ["base", "head", "low", "high", "verdict"] for m in review[study].values()
        )
    assert (review["params"], review["warnings"], review["reasons"]) == ({}, [], {})


def test_corrected_labels_stand_beside_the_verdicts_and_move_none(reports):
    reports.predict("nb", 2.5)
    before = reports.json("review")
    assert before["corrected"] == {}
    run = Predictions.read(paths.predictions("nb"))
    lines = [
        f"{i},{run.classes[k]}\n"
        for i, k in zip(run.ids, run.probabilities.argmax(axis=1), strict=True)
    ]
    reports.write(paths.CORRECTED_LABELS, "".join(["id,label\n", *lines]))
    review = reports.json("review")
    assert review["news"] == before["news"] and review["news"]["accuracy"]["head"] < 1
    corrected = review["corrected"]["news"]["accuracy"]
    assert corrected["base"] < corrected["head"] == 1
    assert "by corrected labels" in reports.tarazu("review").stdout
    reports.write(paths.CORRECTED_LABELS, "id,label\n<<<<<<< HEAD\n")
    with pytest.raises(InputError, match="is damaged"):
        reports.tarazu("review")


def test_a_real_change_gets_a_verdict_in_each_direction(reports):
    reports.params(svc={"C": 5, "gamma": 0.1})
    reports.predict("svc", 2.5)
    reports.winner("logistic")
    review = reports.json("review")
    assert review["params"] == {"svc.C": {"base": 1, "head": 5}}
    assert review["models"]["news"] == {"base": "nb", "head": "logistic"}
    for name in ("accuracy", "log_loss", "brier"):
        assert (verdicts(review, "svm")[name], verdicts(review, "news")[name]) == (
            "better",
            "worse",
        )
    loss = review["news"]["log_loss"]
    assert 0 < loss["low"] < loss["head"] - loss["base"] < loss["high"]
    examples, accuracy = review["examples"]["news"], review["news"]["accuracy"]
    net = examples["fixed_rows"] - examples["broken_rows"]
    assert net / 300 == pytest.approx(accuracy["head"] - accuracy["base"], abs=1e-4)
    assert all(row["label"] == row["base"] != row["head"] for row in examples["broken"])
    assert [c["head_f1"] < c["base_f1"] for c in review["classes"]["news"]] == [True] * 3


def test_only_a_worse_verdict_fails_and_only_on_request(reports):
    reports.predict("nb", 2.5)
    assert reports.tarazu("review", "--fail-on-worse").exit_code == 0
    assert reports.tarazu("review", "workspace", "HEAD").exit_code == 0
    assert reports.tarazu("review", "workspace", "HEAD", "--fail-on-worse").exit_code == 1


def test_one_classifier_or_the_test_rows_can_be_chosen(reports):
    reports.predict("logistic", 1.4)
    assert verdicts(reports.json("review"), "news")["log_loss"] == "same"
    validation = reports.json("review", "--classifier", "logistic")["news"]["log_loss"]
    test = reports.json("review", "--classifier", "logistic", "--split", "test")["news"]["log_loss"]
    assert validation["verdict"] == test["verdict"] == "better"
    assert validation["head"] != test["head"]
    with pytest.raises(InputError, match="has: nb, logistic"):
        reports.tarazu("review", "--classifier", "typo")


def test_a_few_new_rows_labels_and_a_class_keep_runs_comparable(reports):
    classes = ("economy", "sport", "سیاسی", "science")
    reports.predict("nb", 1.5, range(620), classes, labels={0: "sport", 2: "science"})
    review = reports.json("review")
    expected = {"base": 300, "head": 310, "compared": 299, "relabelled": 1, "in_new_classes": 1}
    assert review["rows"]["news"] == expected
    assert "not comparable" not in verdicts(review, "news").values()
    assert "299 validation rows that both runs held out" in reports.tarazu("review").stdout


def test_another_split_is_not_comparable_and_says_why(reports):
    reports.params(seed=1)
    reports.predict("nb", 1.5, range(400, 1000))
    review = reports.json("review")
    assert set(verdicts(review, "news").values()) == {"not comparable"}
    assert review["news"]["accuracy"]["low"] is None
    assert review["news"]["accuracy"]["head"] > 0.5
    assert "They share 100" in review["reasons"]["news"]
    assert "Changed: seed." in review["reasons"]["news"]


def test_a_base_with_no_reports_is_not_comparable(empty):
    with pytest.raises(InputError, match="no commit yet"):
        empty.tarazu("review")
    empty.commit()
    empty.predict("svc", 1)
    review = empty.json("review")
    assert review["reasons"] == {
        "svm": "There are no predictions of the svm study in HEAD.",
        "news": "There are no predictions of the news study in HEAD or workspace.",
    }
    assert review["svm"]["auc"]["base"] is None
    assert "svm not comparable" in empty.tarazu("review", "--markdown").stdout


def test_changed_data_and_code_are_named_and_stale_reports_warned_of(reports):
    def lock(md5):
        read = ["src/a.py", "data/raw/x.csv", "data/interim/x.parquet"]
        return {"stages": {"ingest": {"deps": [{"path": path, "md5": md5} for path in read]}}}

    reports.write("dvc.yaml", {"stages": {"ingest": {}}})
    reports.write("src/a.py", "edited")
    reports.write("dvc.lock", lock("old"))
    reports.commit()
    reports.write("dvc.lock", lock("new"))
    review = reports.json("review")
    assert (review["data"], review["code"]) == (["data/raw/x.csv"], ["src/a.py"])
    assert "reports of HEAD are stale" in review["warnings"][0]


def test_source_files_are_named_only_if_a_stage_runs_other_code(reports):
    def run(source, fingerprint):
        reports.write("src/mine/model.py", source)
        deps = [
            {"path": "data/interim/code/fit", "md5": fingerprint},
            {"path": "src", "md5": source},
        ]
        reports.write("dvc.lock", {"stages": {"fit": {"deps": deps}}})
        return reports.json("review")["code"]

    run("a = 1", "one")
    reports.commit()
    assert run("a = 1  # a comment", "one") == []
    assert run("a = 2", "two") == ["src/mine/model.py"]


def test_titles_need_the_corpus_and_stay_out_of_markdown(reports):
    reports.winner("logistic")
    assert reports.json("review")["examples"]["news"]["broken"][0]["title"] is None
    (reports.path / paths.INTERIM).mkdir(parents=True)
    titles = pa.array([f"<b>Headline</b> {row}" for row in range(600)], pa.large_string())
    corpus = pa.table({"id": [f"{row:016x}" for row in range(600)], "title": titles})
    pq.write_table(corpus, reports.path / paths.CORPUS)
    row = reports.json("review")["examples"]["news"]["broken"][0]
    assert row["title"] == f"Headline {int(row['id'], 16)}"
    assert "Headline" in reports.tarazu("review").stdout
    assert "Headline" not in reports.tarazu("review", "--markdown").stdout
    assert "Headline" in reports.tarazu("review", "--markdown", "--titles").stdout


def test_labels_stay_text(reports):
    classes = ("<script>|$x$", "[red]=1[/red]", "\x1b[2J*a*\nb")
    reports.predict("nb", 1, classes=classes)
    reports.commit()
    reports.predict("nb", 2, classes=classes)
    markdown, table = reports.tarazu("review", "--markdown").stdout, reports.tarazu("review").stdout
    for cell in (r"&lt;script&gt;\|\$x\$", r"\[red\]=1\[/red\]", r" \[2J\*a\* b"):
        assert f"| {cell} |" in markdown
    assert classes[0] in table
    assert classes[1] in table
    assert "\x1b" not in table


@pytest.mark.parametrize("name", ["nowhere", "HEAD~9", "--output=x", "HEAD:params.yaml"])
def test_an_unknown_revision_is_named(reports, name):
    with pytest.raises(InputError, match="neither a git revision nor a DVC experiment"):
        reports.tarazu("review", "--", name)


def test_review_changes_no_file_and_imports_nothing_heavy(reports):
    def snapshot():
        return {file: file.stat().st_mtime_ns for file in reports.path.parent.rglob("*")}

    reports.winner("logistic")
    before = snapshot()
    script = "import sys; from tarazu.cli import app; app(['review'], standalone_mode=False)"
    script += "; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd="reports", text=True)
    assert snapshot() == before
    assert not {"dvc", "pandas", "scipy", "sklearn", "matplotlib"} & set(printed.split())


def test_the_workspaces_metrics_get_verdicts_in_both_studies(reports):
    reports.write("src/owners_metrics.py", "raise SystemExit('a past revision ran')")
    reports.commit()
    reports.own_metrics()
    reports.predict("nb", 0.5)
    reports.predict("svc", 3)
    review = reports.json("review")
    assert [verdicts(review, "news")[name] for name in ("top2", "missed")] == ["worse", "worse"]
    assert verdicts(review, "svm")["missed"] == "better"
    assert review["news"]["broken"]["head"] is review["news"]["empty"]["head"] is None
    assert "metrics.broken raised IndexError" in review["notes"]["news"][0]
    assert not list(reports.path.rglob("__pycache__"))


def test_a_released_run_opens_and_rotation_is_named_as_the_difference(reports):
    released = Path(__file__).parents[1] / "evaluation/released/format1-stack.csv"
    reports.write(paths.predictions("nb"), released.read_text())
    reports.commit()
    old = Predictions.read(released)
    old.write(reports.path / paths.predictions("nb"))
    assert set(verdicts(reports.json("review"), "news").values()) == {"same"}

    folds = old[np.r_[np.arange(len(old)), np.flatnonzero(old.splits == "validation").repeat(3)]]
    ids = [*old.ids, *range(len(folds) - len(old))]
    replace(folds, ids=ids, groups=range(len(ids))).write(reports.path / paths.predictions("nb"))
    review = reports.json("review")
    assert review["news"]["log_loss"]["base"] == 0.3003
    assert "not like for like: workspace rotates" in review["reasons"]["news"]
    assert "not like for like" in reports.json("review", "--split", "test")["notes"]["news"][0]
    reports.keep_as_experiment("rotated")
    assert "not like for like: rotated rotates" in reports.json("rank")["notes"][0]


def test_cutting_a_file_is_no_change_and_is_noted(reports, monkeypatch):
    classes = tuple("abcdefgh")
    reports.predict("nb", 1.5, classes=classes)
    reports.commit()
    monkeypatch.setattr(predictions, "MOST_BYTES", 0)
    reports.predict("nb", 1.5, classes=classes)
    review = reports.json("review")
    assert set(verdicts(review, "news").values()) == {"same"}
    assert review["notes"]["news"][0].endswith("is an estimate: brier.")


@pytest.mark.parametrize(
    ("model", "study", "out"),
    [("nb", "news", "data/models/news/nb"), ("svc", "svm", "data/interim/svm_uncut.safetensors")],
)
def test_a_cut_file_is_made_whole_from_dvcs_cache(reports, monkeypatch, model, study, out):
    path = paths.SVM_PREDICTIONS if model == "svc" else paths.predictions(model)
    reports.predict("nb", 1, classes=tuple("abcdefgh"))
    whole = Predictions.read(paths.predictions("nb"))
    exact = summary(whole.on("validation").y, whole.on("validation").probabilities, ["brier"])
    monkeypatch.setattr(predictions, "MOST_BYTES", 0)
    save_predictions(whole, path)
    assert Predictions.read(path).kept == 1
    np.testing.assert_allclose(load_predictions(path).probabilities, whole.probabilities, 1e-4)

    reports.run("dvc", "init", "--subdir")
    reports.run("dvc", "cache", "dir", "../elsewhere")
    reports.write("../.gitignore", "/elsewhere/\n")
    reports.write("dvc.yaml", {"stages": {"fit": {"cmd": "true", "outs": [out]}}})
    reports.run("dvc", "commit", "--force")
    reports.commit()
    shutil.rmtree("data")
    review = reports.json("review", "HEAD", "HEAD")
    assert (review[study]["brier"]["head"], review["notes"]) == (exact["brier"], {})
    shutil.rmtree("../elsewhere")
    review = reports.json("review", "HEAD", "HEAD")
    assert review[study]["brier"]["head"] < exact["brier"] - 0.001
    assert "is an estimate" in review["notes"][study][0]


@pytest.mark.parametrize(
    "command", ["review", "review --json", "review --markdown", "rank", "table", "review سیاسی"]
)
def test_redirected_output_is_utf_8_under_any_code_page(reports, command):
    reports.predict("nb", 1)
    reports.params(calibration={"method": "سیاسی"})
    reports.keep_as_experiment("named")
    reports.predict("nb", 2.5)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    arguments = [sys.executable, "-m", "tarazu", *command.split()]
    done = subprocess.run(arguments, env=environment, capture_output=True)
    assert b"Traceback" not in done.stderr
    assert "سیاسی" in (done.stdout + done.stderr).decode()
