from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from tarazu.errors import InputError
from tarazu.evaluation.predictions import Predictions
from tarazu.review.ranking import Entry, Standing, _ranked
from tarazu.review.studies import Run


def keep_as_experiment(repository, name):
    """Move the workspace's changes into a ref, where DVC keeps a finished run."""
    baseline = repository.run("git", "rev-parse", "HEAD")
    ref = f"refs/exps/{baseline[:2]}/{baseline[2:]}/{name}"
    repository.run("git", "update-ref", ref, repository.commit())
    repository.run("git", "reset", "--quiet", "--hard", baseline)


def experiment(repository, name, model, skill, rows=range(600), **params):
    repository.params(**params)
    repository.predict(model, skill, rows)
    keep_as_experiment(repository, name)


def standings(ranking):
    return [(run["name"], run["standing"]) for run in ranking["runs"]]


def test_a_sweep_of_the_svc_ranks_the_svm_study(reports):
    grid = {"a": (1, 1, 0.8), "b": (1, 2, 2.0), "c": (10, 1, 1.0), "d": (10, 2, 2.0)}
    for name, (c, gamma, skill) in grid.items():
        experiment(reports, name, "svc", skill, svc={"C": c, "gamma": gamma})
    ranking = reports.json("rank")
    assert (ranking["study"], ranking["swept"]) == ("svm", ["svc.C", "svc.gamma"])
    worse = [(name, "worse") for name in ("HEAD", "c", "a")]
    assert standings(ranking) == [("b", "best"), ("d", "same as best"), *worse]
    assert Path(ranking["plot"]).read_bytes().startswith(b"\x89PNG")
    assert "To keep b, set svc.C=1, svc.gamma=2 in conf/" in reports.tarazu("rank").stdout
    assert reports.run("git", "status", "--porcelain") == ""


def test_a_sweep_of_one_classifier_ranks_that_one(reports):
    for l2, skill in {2: 1.2, 3: 1.24}.items():
        classifiers = {"nb": {"alpha": 1}, "logistic": {"l2": l2}}
        experiment(reports, f"l2-{l2}", "logistic", skill, classifiers=classifiers)
    ranking = reports.json("rank", "--metric", "accuracy")
    assert ranking["classifier"] == "logistic"
    assert dict(standings(ranking)) == {"l2-3": "best", "l2-2": "tied with best", "HEAD": "worse"}
    winners = reports.json("rank", "--classifier", "nb")
    assert {standing for _, standing in standings(winners)} == {"best", "same as best"}


def test_runs_on_other_rows_are_set_apart_however_well_they_score(reports):
    experiment(reports, "other", "nb", 3, range(600, 1200), seed=1)
    for name, skill in {"none": 1, "platt": 1.2}.items():
        experiment(reports, name, "nb", skill, calibration={"method": name})
    ranking = standings(reports.json("rank"))
    assert (ranking[0], ranking[-1]) == (("HEAD", "best"), ("other", "not comparable"))
    assert "No experiment is clearly better than HEAD." in reports.tarazu("rank").stdout


def test_a_sweep_on_other_rows_leaves_the_baseline_behind(reports):
    for name, skill in {"none": 1, "platt": 1.2}.items():
        experiment(
            reports, name, "nb", skill, range(600, 900), seed=1, calibration={"method": name}
        )
    ranking = reports.json("rank")
    assert ranking["shared"] == {"seed": 1}
    assert standings(ranking) == [("platt", "best"), ("none", "worse"), ("HEAD", "not comparable")]


def test_experiments_belong_to_the_commit_they_started_from(reports):
    experiment(reports, "bold", "svc", 3, svc={"C": 9, "gamma": 0.1})
    reports.commit()
    with pytest.raises(InputError, match="No experiment started from HEAD"):
        reports.tarazu("rank")
    assert standings(reports.json("rank", "HEAD~1"))[0] == ("bold", "best")
    assert reports.json("review", "HEAD", "bold")["svm"]["auc"]["verdict"] == "better"

    experiment(reports, "bold", "svc", 0.5, svc={"C": 0.1, "gamma": 0.1})
    assert reports.json("review", "HEAD", "bold")["svm"]["auc"]["verdict"] == "worse"
    reports.write("notes", "")
    reports.commit()
    with pytest.raises(InputError, match="Several experiments are named bold"):
        reports.tarazu("review", "bold")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "macro_f1"], "svm study's metrics are"),
        (["--classifier", "typo"], "No run has predictions of typo"),
        (["--classifier", "nb", "--study", "svm"], "belongs to the news study"),
        (["--plot", "sweep.pdf"], "must end in .png"),
    ],
)
def test_impossible_requests_are_refused(reports, arguments, message):
    experiment(reports, "bold", "svc", 3, svc={"C": 9, "gamma": 0.1})
    with pytest.raises(InputError, match=message):
        reports.tarazu("rank", *arguments)


def test_among_equals_a_given_run_is_seldom_called_worse():
    rng, rows, called_worse = np.random.default_rng(0), np.arange(80), 0
    for _ in range(40):
        y, scored = rng.integers(3, size=80), []
        for name in "abcdef":
            p = softmax(np.eye(3)[y] + rng.normal(size=(80, 3)), axis=1)
            run = Run("nb", Predictions(rows, rows, ["validation"] * 80, y, p, "xyz"))
            scored.append((Entry(name, None, {}, Standing.NO_PREDICTIONS), run))
        called_worse += [e.standing for e in _ranked(scored, "log_loss")].count(Standing.WORSE)
    assert called_worse <= 0.05 * 40 * 6


def test_equally_good_runs_are_seldom_told_apart():
    rng, ids, false_claims = np.random.default_rng(0), np.arange(60), 0
    for _ in range(150):
        y = rng.integers(2, size=len(ids))
        seen = np.eye(2)[y] + rng.normal(size=(8, len(ids), 2))
        runs = [Predictions(ids, ids, ["validation"] * 60, y, p, "ab") for p in softmax(seen, 2)]
        scored = [(Entry("run", "", {}, Standing.TIED), Run("svc", rows)) for rows in runs]
        false_claims += any(run.standing == Standing.WORSE for run in _ranked(scored, "log_loss"))
    assert false_claims <= 0.05 * 150
