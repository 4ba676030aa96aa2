from pathlib import Path
from statistics import mean, stdev

import pytest

from tarazu.errors import InputError
from tarazu.review.revisions import TUNED


def experiment(repository, name, model, skill, rows=range(600), **params):
    repository.params(**params)
    repository.predict(model, skill, rows)
    repository.keep_as_experiment(name)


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
    assert "To keep b, which sets svc.gamma=2: tarazu promote b" in reports.tarazu("rank").stdout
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
    experiment(reports, "other", "nb", 3, range(600, 1200), corpus={"path": "other.csv"})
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
        (["--plot", "sweep.jpg"], "must end in .png, .pdf or .svg"),
        (["--metric", "typo"], "typo is not a metric. Choose from accuracy"),
    ],
)
def test_impossible_requests_are_refused(reports, arguments, message):
    experiment(reports, "bold", "svc", 3, svc={"C": 9, "gamma": 0.1})
    with pytest.raises(InputError, match=message):
        reports.tarazu("rank", *arguments)


def test_advice_lists_only_what_the_winner_changed(reports):
    experiment(reports, "tight", "svc", 1.4, svc={"C": 1, "gamma": 0.1, "tol": 1e-5})
    experiment(reports, "bold", "svc", 3, svc={"C": 9, "gamma": 0.1})
    printed = reports.tarazu("rank").stdout
    assert "To keep bold, which sets svc.C=9: tarazu promote bold" in printed
    assert "null" not in printed


def test_unlike_sweeps_share_one_column_of_changes(reports):
    ridge = {"_target_": "sklearn.linear_model.RidgeClassifier", "alpha": 0.5, "_tfidf_": True}
    experiment(reports, "ridge", "nb", 1.1, classifiers={"nb": {"alpha": 1}, "ridge": ridge})
    experiment(reports, "none", "nb", 1.2, calibration={"method": "none"})
    experiment(reports, "stem", "nb", 1.3, preprocess={"stem": True})
    lines = [line.rstrip() for line in reports.tarazu("rank").stdout.splitlines()]
    rows = {line.split()[0]: line for line in lines if line}
    assert rows["none"].endswith("calibration.method=none")
    assert rows["ridge"].endswith("+classifiers.ridge, ~classifiers.logistic")
    assert len(rows["ridge"]) < 100


def test_a_whole_number_differs_from_a_real_one(reports):
    # As `max_features` does: 1 is one feature, and 1.0 is all of them.
    experiment(reports, "real", "svc", 2, svc={"C": 1.0, "gamma": 0.1})
    assert reports.json("rank")["runs"][0]["changed"] == {"svc.C": 1.0}


def test_a_tuned_run_answers_for_all_its_trials(reports):
    def with_trials(trials, model="svc"):
        reports.params(svc={"C": 9, "gamma": 0.1})
        reports.predict("svc", 1.53)
        reports.keep_as_experiment("tuned", TUNED.format(trials=trials, model=model))
        ranking = reports.json("rank", "--metric", "accuracy")
        return ranking["runs"][1]["p"], ranking["notes"], widths("validation"), widths("test")

    def widths(split):
        change = reports.json("review", "HEAD", "tuned", "--split", split)["svm"]["brier"]
        return change["high"] - change["low"]

    reports.predict("svc", 1.38)
    reports.commit()
    (p, notes, *alone), (corrected, [note], *among) = with_trials(1), with_trials(10)
    assert (p > 0, notes) == (True, [])
    assert corrected == pytest.approx(10 * p, abs=6e-4)
    assert note.startswith("tuned is the best of 10 trials")
    assert among == pytest.approx([alone[0] * 2.807 / 1.96, alone[1]], abs=3e-4)
    assert with_trials(10, model="nb") == with_trials(1)


def rows_of(seed):
    return range(600 * seed, 600 * seed + 600)


def test_runs_that_differ_only_in_seed_are_one_setting(reports):
    for seed in range(4):
        experiment(reports, f"seed-{seed}", "nb", 1.5, rows_of(seed), seed=seed)
    [run] = reports.json("rank")["runs"]
    assert (run["name"], sorted(run["repeats"].values())) == ("HEAD", [0, 0, 1, 2, 3])
    files = (reports.json("review", f"seed-{seed}")["news"] for seed in range(4))
    values = [metrics["log_loss"]["base"] for metrics in files]
    assert (run["value"], run["std"]) == pytest.approx((mean(values), stdev(values)), abs=1e-4)
    assert "promote" not in reports.tarazu("rank").stdout


def test_settings_are_ranked_by_their_repeats_and_promoted_with_the_usual_seed(reports):
    for seed in (2, 1, 0):
        for method, skill in {"matrix": 1.5, "none": 0.8, "platt": 2.5}.items():
            settings = {"seed": seed, "calibration": {"method": method}}
            experiment(reports, f"{method}-{seed}", "nb", skill, rows_of(seed), **settings)
    ranking = reports.json("rank")
    assert ranking["swept"] == ["calibration.method"]
    assert standings(ranking) == [("platt-0", "best"), ("HEAD", "worse"), ("none-0", "worse")]
    assert "which sets calibration.method=platt: tarazu" in reports.tarazu("rank").stdout


def test_a_run_on_other_data_is_no_repeat(reports):
    def lock(md5):
        return {"stages": {"ingest": {"deps": [{"path": "data/raw/x.csv", "md5": md5}]}}}

    reports.write("dvc.lock", lock("old"))
    reports.commit()
    reports.write("dvc.lock", lock("new"))
    experiment(reports, "edited", "nb", 1.5, rows_of(1), seed=1)
    assert [run["repeats"] for run in reports.json("rank")["runs"]] == [{}, {}]


@pytest.mark.parametrize(
    ("name", "mark"), [("a.pdf", b"/FontFile2"), ("a.SVG", b"Share of the training rows")]
)
def test_a_sweep_of_the_training_share_draws_a_learning_curve_for_print(reports, name, mark):
    reports.params(split={"train_share": 1})
    reports.commit()
    for share in (0.25, 0.5):
        experiment(reports, f"s{share}", "nb", 0.8 + share, split={"train_share": share})
    ranking = reports.json("rank", "--plot", name)
    assert standings(ranking) == [("HEAD", "best"), ("s0.5", "worse"), ("s0.25", "worse")]
    drawn = Path(name).read_bytes()
    assert mark in drawn
    assert b"/Type3" not in drawn
    assert b"Date" not in drawn
    assert b"dc:date" not in drawn
    reports.tarazu("rank", "--plot", name)
    assert Path(name).read_bytes() == drawn


def test_the_metric_that_chooses_the_winner_is_the_default(reports):
    experiment(reports, "none", "nb", 2, calibration={"method": "none"})
    assert reports.json("rank")["metric"] == "log_loss"
    reports.params(selection={"metric": "macro_f1"})
    assert reports.json("rank")["metric"] == "macro_f1"
    assert reports.json("rank", "--study", "svm")["metric"] == "log_loss"


def test_a_users_metric_ranks_in_its_own_direction(reports):
    experiment(reports, "none", "nb", 0.5, calibration={"method": "none"})
    reports.own_metrics()
    for metric in ("top2", "missed"):
        ranking = reports.json("rank", "--metric", metric)
        assert standings(ranking) == [("HEAD", "best"), ("none", "worse")]
    with pytest.raises(InputError, match=r"metrics\.broken raised IndexError"):
        reports.tarazu("rank", "--metric", "broken")
    assert {run["value"] for run in reports.json("rank", "--metric", "empty")["runs"]} == {None}
