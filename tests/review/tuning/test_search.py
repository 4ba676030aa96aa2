"""`tarazu tune`, with the real DVC."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

pytest.importorskip("optuna")

from tarazu.study import paths

pytestmark = pytest.mark.pipeline

SVC = ["-S", "svc.C=tag(log,interval(0.1,1000))", "-S", "svc.kernel=rbf,linear", "--trials", "12"]
OWN_CODE = """
import os
import time

from sklearn.naive_bayes import MultinomialNB

class Fussy(MultinomialNB):
    def fit(self, X, y):
        print("fitting")
        if self.alpha == 2:
            raise RuntimeError("two is unlucky")
        if self.alpha == 3 and "STALL" in os.environ:
            time.sleep(120)
        return super().fit(X, y)

def of_label(y, probabilities):
    return probabilities[range(len(y)), y].mean()
"""
FUSSY = ["-S", "classifiers.fussy.alpha=0.01,0.1,2,3"]


def snapshot(study):
    """Every file of the workspace, and git's view of it."""
    files = (path for path in study.path.rglob("*") if path.is_file())
    skipped = {".git", ".dvc", "__pycache__"}
    contents = {path: path.read_bytes() for path in files if skipped.isdisjoint(path.parts)}
    return contents, study.git("status", "--porcelain=2", "--branch"), study.git("stash", "list")


def tune(study, *options):
    return json.loads(study.run("tarazu", "tune", "--json", *options).stdout)


def add_fussy(study):
    (study.path / "src/mine.py").write_text(OWN_CODE)
    (study.path / "conf/classifiers/fussy.yaml").write_text("_target_: mine.Fussy\nalpha: 1.0\n")
    metric = "metrics: {of_label: {_target_: mine.of_label, higher_is_better: true}}"
    study.edit("conf/config.yaml", "metrics: {}", metric)


def test_the_best_trial_is_an_experiment_with_the_same_figure(study):
    study.path = study.path.rename(study.path.with_name("مطالعه ۲"))
    # An uncommitted edit that makes the cached table stale.
    study.edit("conf/table/synthetic.yaml", "random_state: ", "random_state: 7 #")
    before = snapshot(study)
    result = tune(study, *SVC, "-S", "platt.epochs=9", "--name", "best")
    assert snapshot(study) == before
    assert not list(study.path.glob(".dvc/tmp/tune/copy-*"))

    best = result["trials"][0]
    assert best["value"] == min(trial["value"] for trial in result["trials"])
    assert len(result["trials"]) == 12
    reported = json.loads(study.git("show", f"{result['commit']}:{paths.SVM_METRICS.as_posix()}"))
    assert reported["validation"]["log_loss"] == round(best["value"], 4) == result["value"]
    assert "best" in study.run("dvc", "exp", "list", "--name-only").stdout.split()
    ranking = json.loads(study.run("tarazu", "rank", "--json").stdout)
    assert "best is the best of 12 trials" in ranking["notes"][-1]
    ranked = ranking["runs"]
    assert [round(run["value"], 4) for run in ranked if run["name"] == "best"] == [result["value"]]
    assert "already" in study.run("tarazu", "tune", *SVC, "-n", "best", check=False).stderr

    study.run("tarazu", "promote", "best")
    assert "train_svc" not in study.repro("report_svm")  # the experiment filled the shared cache
    assert study.json(paths.SVM_METRICS) == reported
    assert "epochs: 9" in (study.path / "params.yaml").read_text()


def test_own_classifier_metric_and_corpus_survive_a_kill(study, sample, tmp_path):
    add_fussy(study)
    secret = "محرمانه" * 2  # not spelt out, since the study holds this file too
    rows = [json.dumps(row | {"body": f"{secret} {row['body']}"}) for row in sample[::2]]
    (study.path / "data/raw/corpus.jsonl").write_text("\n".join(rows))
    (study.path / "notes.txt").write_text(secret)
    (tmp_path / "outside.txt").write_text(secret)
    (study.path / "link.txt").symlink_to("../outside.txt")
    study.git("add", "link.txt")
    study.git("commit", "--quiet", "-m", "Link to a private file")
    options = [*FUSSY, "-S", "corpus=file", "--metric", "of_label"]
    before = snapshot(study)

    for stop, status in (signal.SIGINT, 130), (signal.SIGKILL, -9):
        command = [sys.executable, "-m", "tarazu", "tune", *options]
        environment = os.environ | {"STALL": "1"}
        with subprocess.Popen(
            command,
            cwd=study.path,
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
            # A background job starts with SIGINT ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as running:
            said = next(line for line in running.stderr if line.startswith(("3/4", "ERROR")))
            assert "RuntimeError: two is unlucky" in said
            children = psutil.Process(running.pid).children()
            running.send_signal(stop)
            assert "Traceback" not in running.stderr.read()  # which ends when the children do
        assert (running.returncode, len(children)) == (status, 1)

    result = tune(study, *options)
    trials = sorted(result["trials"], key=lambda trial: trial["number"])
    assert [trial["resumed"] for trial in trials] == [True, True, False, False]
    assert result["value"] == round(max(trial["value"] or 0 for trial in trials), 4)
    board = json.loads(study.git("show", f"{result['commit']}:{paths.LEADERBOARD.as_posix()}"))
    assert board["fussy"]["of_label"] == result["value"]
    assert snapshot(study) == before
    assert not list(study.path.glob(".dvc/tmp/tune/copy-*"))

    assert "Fussy" in study.git("show", f"{result['commit']}:src/mine.py")
    stored = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=study.path
    )
    assert not any(form.encode() in stored for form in (secret, json.dumps(secret)[1:-1]))


def test_a_search_that_cannot_end_well_says_why(study):
    def refusal(*options):
        done = study.run("tarazu", "tune", *options, check=False)
        assert (done.returncode, done.stdout) == (2, "")
        assert "Traceback" not in done.stderr
        return done.stderr

    assert "Every trial failed" in refusal("-S", "svc.C=-1,-2")
    assert "--name" in refusal(*SVC, "--name", "a/b")
    study.edit("params.yaml", "epochs: 50", "epochs: 5")
    assert "platt.epochs, and a search starts from conf/" in refusal(*SVC)
    assert not study.git("for-each-ref", "refs/exps")
