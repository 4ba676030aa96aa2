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

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "A step")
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
