"""The pipeline under the real DVC, as a researcher runs it."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

pytestmark = pytest.mark.pipeline


def lock(study):
    return (study.path / "dvc.lock").read_bytes()


def test_the_svm_study_lands_where_it_should(reproduced):
    metrics = reproduced.json("reports/svm/metrics.json")
    assert 520 <= metrics["support_vectors"] <= 600
    assert metrics["decision_max_abs_error"] < 1e-8
    assert metrics["platt"]["w"] == pytest.approx(1.83, abs=0.2)
    assert metrics["test"]["auc"] == pytest.approx(0.974, abs=0.01)
    assert metrics["test"]["log_loss"] == pytest.approx(0.183, abs=0.03)


def test_the_winner_has_the_lowest_validation_log_loss(reproduced):
    best = reproduced.json("reports/news/metrics.json")["best"]
    board = reproduced.json("reports/news/classifiers.json")
    assert best["validation"] == board[best["name"]]
    assert best["validation"]["log_loss"] == min(row["log_loss"] for row in board.values())
    assert best["test"]["accuracy"] > 0.6


def test_a_fresh_clone_gives_the_same_lock_even_after_a_kill(reproduced, study, tmp_path):
    study.git("clone", "--quiet", ".", tmp_path / "another place")
    study.path = tmp_path / "another place"
    environment = os.environ | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}  # noqa: PTH120
    running = subprocess.Popen(
        ["dvc", "repro", "-q"], cwd=study.path, env=environment, start_new_session=True
    )
    while running.poll() is None and not (study.path / "data/interim/corpus.parquet").exists():
        time.sleep(0.005)
    os.killpg(running.pid, signal.SIGKILL)
    assert running.wait() == -signal.SIGKILL

    study.repro("--force")
    assert lock(study) == lock(reproduced)
    assert study.git("status", "--porcelain") == ""
    assert not list(study.path.rglob("*.partial"))


def test_an_svm_setting_reruns_no_news_stage_and_shows_in_every_diff(study):
    study.edit("conf/svc/rbf.yaml", "C: ${oc.select:table.svc_default,100}", "C: 1")
    study.edit("conf/config.yaml", "platt: newton", "platt: sgd")
    assert study.repro() == [
        *("config", "train_svc", "decision_function", "fit_platt", "report_svm", "report_page")
    ]
    assert "svc.C" in study.run("dvc", "params", "diff").stdout
    assert "test.log_loss" in study.run("dvc", "metrics", "diff").stdout
    plots = study.run("dvc", "plots", "diff", "--json")
    drawn = json.loads(plots.stdout)
    assert not drawn.get("errors")
    assert {"reports/svm/roc.csv", "reports/news/predictions/own_nb.csv"} < set(drawn["data"])
    assert len((study.path / "reports/svm/loss.csv").read_text().splitlines()) == 51


def test_a_loser_reruns_alone(study):
    study.edit("conf/classifiers/gaussian_nb.yaml", "1.0e-9", "1.0e-8")
    assert study.repro() == [
        "config",
        "classify@gaussian_nb",
        "leaderboard",
        "report_news",
        "report_page",
    ]
    assert study.repro() == []


def test_any_classifier_joins_with_one_file_and_leaves_no_trace(study):
    before, file = lock(study), study.path / "conf/classifiers/forest.yaml"
    file.write_text("_target_: sklearn.ensemble.RandomForestClassifier\nn_estimators: 20\n")
    study.run("dvc", "exp", "run")
    assert study.json("reports/news/details.json")["classifiers"]["forest"]["saveable"] is False
    assert "not saveable" in (study.path / "reports/index.html").read_text()
    file.unlink()
    study.run("dvc", "exp", "run")
    assert lock(study) == before
    assert not list(study.path.glob("reports/**/forest*"))


def test_a_solver_refuses_more_rows_than_its_limit(study):
    limit = "classifiers.own_logistic._max_rows_=100"
    done = study.run("dvc", "exp", "run", "classify@own_logistic", "-S", limit, check=False)
    assert "training rows are over its limit of 100" in done.stderr


def test_the_svm_study_runs_on_a_users_table(study):
    points = np.random.default_rng(0).normal(size=(300, 2))
    rows = [f"{x:.4f};{y:.4f};{'in' if x * x + y * y < 1 else 'out'}" for x, y in points]
    (study.path / "data/raw/my table.csv").write_text("\n".join(["x;y;Label", *rows]))
    settings = "table=file", "table.path='data/raw/my table.csv'", "svc.gamma=scale"
    done = study.run("dvc", "exp", "run", "report_svm", *(f"-S{setting}" for setting in settings))
    assert 'Read 300 rows of "x", "y".\nThe label is "Label"' in done.stderr
    assert 'The positive one is "out".' in done.stderr
    assert study.json("reports/svm/metrics.json")["test"]["accuracy"] > 0.9


@pytest.mark.parametrize(("name", "classes", "least"), [("asriran", 17, 0.5), ("sib200", 7, 0.5)])
def test_a_public_corpus_runs_from_the_download_folder(study, corpora, name, classes, least):
    command = "dvc", "exp", "run", "select", "-S", f"corpus={name}"
    assert "The corpus changes" in study.run(*command, env={"TARAZU_DATA": str(corpora)}).stderr
    assert len(study.json("reports/news/audit.json")["classes"]) == classes
    assert study.json("reports/news/metrics.json")["best"]["test"]["accuracy"] > least


def test_sib200_keeps_its_own_split(study, corpora):
    command = "dvc", "exp", "run", "split_news", "-S", "corpus=sib200", "-S", "split=given"
    study.run(*command, env={"TARAZU_DATA": str(corpora)})
    audit = study.json("reports/news/audit.json")
    assert audit["split"] == {"train": 701, "validation": 99, "test": 204}
    assert audit["members_trained_on"] == 701


def test_a_comment_reruns_nothing_and_code_reruns_only_its_users(study):
    study.edit("src/tarazu/errors.py", "class InputError", "# A remark.\nclass InputError")
    assert study.repro() == ["config"]
    study.edit("src/tarazu/classifiers/gaussian_nb.py", "import numpy", "EDITED = 1\nimport numpy")
    ran = study.repro()
    assert [stage for stage in ran if "@" in stage] == ["classify@gaussian_nb"]
    assert not {"ingest", "preprocess", "select", "train_svc"} & set(ran)
    assert study.json("reports/news/metrics.json")["best"]["name"] == "own_nb"
    study.edit("src/tarazu/classifiers/naive_bayes.py", "import numpy", "EDITED = 1\nimport numpy")
    assert "select" in study.repro()


def test_branches_that_change_unrelated_settings_merge(study):
    edits = [
        ("conf/svc/rbf.yaml", "default,100", "default,1"),
        ("conf/report/default.yaml", "15", "5"),
    ]
    for branch, edit in zip(("one", "other"), edits, strict=True):
        study.git("switch", "--quiet", "--create", branch, "main")
        study.edit(*edit)
        study.repro()
        study.commit()
    assert study.run("git", "merge", "one", check=False).returncode
    assert study.git("diff", "--name-only", "--diff-filter=U") == "dvc.lock"
    study.repro()
    study.commit()
    study.run("tarazu", "check")
    changed = json.loads(study.run("dvc", "params", "diff", "main", "--json").stdout)
    assert {file: sorted(keys) for file, keys in changed.items()} == {
        "params.yaml": ["report.examples", "svc.C"]
    }


def test_a_fit_does_not_depend_on_the_number_of_cores(checkout):
    checkout.repro("bag_of_words")
    models = set()
    for threads in "12":
        stage = "python", "src/run.py", "classify", "logistic_newton"
        checkout.run(*stage, env={"OPENBLAS_NUM_THREADS": threads})
        models.add((checkout.path / "data/models/news/logistic_newton/model.tarazu").read_bytes())
    assert len(models) == 1


def test_a_clone_with_no_cache_repeats_a_downloaded_corpus(study, tmp_path, monkeypatch):
    articles = (study.path / "data/raw/sample.jsonl").read_bytes()
    (tmp_path / "public.jsonl").write_bytes(articles)
    monkeypatch.setenv("TARAZU_DATA", str(tmp_path))
    digest = hashlib.sha256(articles).hexdigest()
    entry = {"file": "public.jsonl", "url": "never asked for", "sha256": digest}
    study.edit("conf/corpus/sample.yaml", "raw/sample.jsonl", "raw/downloads/public.jsonl")
    study.edit("conf/corpus/sample.yaml", "download: []", f"download: [{json.dumps(entry)}]")
    shutil.rmtree(study.path / ".dvc/cache")
    for seed in (1, 2):
        study.run("dvc", "exp", "run", "--temp", "ingest", "-S", f"seed={seed}")
    assert len(study.run("dvc", "exp", "list", "--name-only").stdout.split()) == 2


def test_articles_and_results_beside_the_study_stay_out_of_git(study):
    for name in ("labelled.csv", "march.xlsx", "out.jsonl", "own.tarazu", "corrections.csv"):
        (study.path / name).write_text("text")
    assert study.git("status", "--porcelain").split() == ["??", "corrections.csv"]
