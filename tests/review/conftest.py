"""Small git repositories that hold hand-made reports."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from typer.testing import CliRunner

from tarazu.cli import app
from tarazu.evaluation.predictions import Predictions
from tarazu.study import paths

CLASSES = ("economy", "sport", "سیاسی")
PARAMS = {
    "seed": 0,
    "svc": {"C": 1, "gamma": 0.1},
    "calibration": {"method": "matrix"},
    "classifiers": {"nb": {"alpha": 1}, "logistic": {"l2": 1}},
}
OWN_METRICS = """
def top(y, probabilities, k):
    return ((-probabilities).argsort(axis=1)[:, :k] == y[:, None]).any(axis=1).mean()

def missed(y, probabilities):
    return max((probabilities.argmax(axis=1)[y == k] != k).mean() for k in set(y))

def broken(y, probabilities):
    return probabilities[:, 7].mean()

def empty(y, probabilities):
    return None
"""


class Repository:
    def __init__(self, path):
        self.path = path

    def run(self, *command):
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (self.path / name).write_text(text)

    def commit(self, message="A step"):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", message)
        return self.run("git", "rev-parse", "HEAD")

    def tarazu(self, *arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    def json(self, *arguments):
        return json.loads(self.tarazu(*arguments, "--json").stdout)

    def params(self, **sections):
        self.write("params.yaml", PARAMS | sections | {"_stamp": {"values": str(sections)}})

    def predict(self, model, skill, rows=range(600), classes=CLASSES, labels=()):
        """Write a model's predictions. A row's label, side and noise follow from its number."""
        classes, rows = (("0", "1") if model == "svc" else classes), np.array(rows)
        y = rows // 2 % min(len(classes), 3)
        noise = np.random.default_rng(0).normal(size=(rows.max() + 1, 8))[rows, : len(classes)]
        probabilities = softmax(skill * (skill * np.eye(len(classes))[y] + noise), axis=1)
        for row, label in dict(labels).items():
            y[row] = classes.index(label)
        ids, splits = [f"{row:016x}" for row in rows], np.where(rows % 2, "test", "validation")
        path = paths.SVM_PREDICTIONS if model == "svc" else paths.predictions(model)
        Predictions(ids, rows, splits, y, probabilities, classes).write(self.path / path)

    def keep_as_experiment(self, name, message="A run"):
        """Move the workspace's changes into a ref, where DVC keeps a finished run."""
        baseline = self.run("git", "rev-parse", "HEAD")
        ref = f"refs/exps/{baseline[:2]}/{baseline[2:]}/{name}"
        self.run("git", "update-ref", ref, self.commit(message))
        self.run("git", "reset", "--quiet", "--hard", baseline)

    def own_metrics(self):
        """Declare some metrics of the user's in the workspace."""
        self.write("src/owners_metrics.py", OWN_METRICS)
        metrics = {
            name: {"_target_": f"owners_metrics.{name}", "higher_is_better": False}
            for name in ("missed", "broken", "empty")
        }
        top2 = {"_target_": "owners_metrics.top", "higher_is_better": True, "k": 2}
        self.params(metrics={"top2": top2} | metrics)

    def winner(self, name):
        self.write(paths.NEWS_METRICS, {"best": {"name": name}})


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """A study in a subfolder of a repository with no commit."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Tester")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tester@example.com")
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    repository = Repository(tmp_path / "project" / "a study")
    repository.write("dvc.yaml", "stages: {}\n")
    repository.run("git", "init", "--quiet", "--initial-branch", "main", "..")
    # Loading a user's metric changes these.
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
    monkeypatch.chdir(repository.path)
    return repository


@pytest.fixture
def reports(empty):
    """Both studies' reports, committed."""
    empty.write(".gitignore", "/data/interim/\n/dvc_plots/\n")
    empty.params()
    for model, skill in {"svc": 1.5, "nb": 1.5, "logistic": 1.0}.items():
        empty.predict(model, skill)
    empty.winner("nb")
    empty.commit()
    return empty
