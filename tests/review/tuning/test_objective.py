"""Trials in a study whose stages have run."""

import pytest

pytest.importorskip("optuna")

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.errors import InputError
from tarazu.model import fitting
from tarazu.review.tuning.objective import objective_of
from tarazu.review.tuning.settings import TrialSettings
from tarazu.review.tuning.space import parse_space
from tarazu.study import paths
from tarazu.study.config.compose import compose_conf

pytestmark = pytest.mark.pipeline

SMOOTHING = "classifiers.own_nb.smoothing=0.1,1"


@pytest.fixture(autouse=True)
def _in_study(study, monkeypatch):
    monkeypatch.chdir(study.path)


def settings_of(*lines, classifier=None):
    return TrialSettings(parse_space(lines), classifier)


def test_a_trial_of_the_present_settings_gives_the_reported_figures(study):
    for metric, reported in study.json(paths.SVM_METRICS)["validation"].items():
        assert round(objective_of(settings_of("svc.C=1,2"), metric)(("svc.C=100",)), 4) == reported
    for name, figures in study.json(paths.LEADERBOARD).items():
        settings = settings_of("calibration=none,matrix", classifier=name)
        for metric, reported in figures.items():
            assert round(objective_of(settings, metric)(("calibration=matrix",)), 4) == reported


def test_a_trial_fits_each_rotation_once_and_no_test_row(monkeypatch):
    sizes, train = [], fitting.train
    monkeypatch.setattr(fitting, "train", lambda *a: sizes.append(len(a[2])) or train(*a))
    objective_of(settings_of(SMOOTHING), None)(("classifiers.own_nb.smoothing=1",))
    rotations = storage.load(paths.NEWS_SPLIT, Split).rotations
    assert sizes == [len(rotation.training) for rotation in rotations]


def test_trial_settings_are_what_hydra_composes(study):
    study.edit("conf/platt/newton.yaml", "alpha: 1.0e-4", "alpha: ${svc.gamma}")
    settings = settings_of("platt=newton,sgd", "svc.gamma=0.1,0.5", "+svc.tol=1e-5,0.1", "seed=3")
    for draws in (0, 0, 1), (1, 1, 0), (0, 1, 0):
        point = settings.space.point(draws)
        assert settings.at(point) == compose_conf("seed=3", *point)


def test_whatever_a_figure_rests_on_changes_the_identity(study, monkeypatch):
    source = study.path / "src"
    (source / "weighing.py").write_text("WEIGHT = 1\n")
    (source / "scoring.py").write_text("import weighing\ndef score(y, p):\n    return 1\n")
    monkeypatch.syspath_prepend(source)
    own = "+metrics.own={_target_:scoring.score,higher_is_better:true}"

    def identity(*lines, metric="own"):
        return objective_of(settings_of(SMOOTHING, own, *lines), metric).identity

    seen = [identity()]
    assert identity() == seen[0]
    seen += [identity(metric="accuracy"), identity("calibration=none"), identity("seed=1")]
    (source / "weighing.py").write_text("WEIGHT = 2\n")
    seen.append(identity())
    paths.features("words").write_bytes(paths.features("bag_of_words").read_bytes())
    seen.append(identity())
    assert len(set(seen)) == len(seen)


def test_what_cannot_be_searched_is_refused_with_the_way_out(study):
    study.edit("conf/bag_of_words/default.yaml", "min_count: ", "min_count: ${platt.epochs} #")
    cases = {
        ("bag_of_words.min_df=1,2",): "cannot be searched.*--queue",
        ("seed=0,1",): "cannot be searched",
        ("classifiers.own_nb._input_=words,plain_words",): "cannot be searched",
        ("platt.epochs=1,2",): "also change bag_of_words.min_count",
        ("svc.C=1,2", SMOOTHING): "one model.*own_nb and the svm study",
        ("svc.C=1,2", "calibration=none,matrix"): "one model",
        ("calibration=none,matrix",): "--classifier NAME",
        ("classifiers.own_bn.smoothing=1,2",): "did you mean own_nb",
        ("svc.tol=0.1,0.2",): r"\+svc.tol",
        ("+svc.gama=0.1,0.2",): "did you mean gamma",
        ("+classifiers.own_nb.smothing=1,2",): "did you mean smoothing",
    }
    for lines, cause in cases.items():
        with pytest.raises(InputError, match=cause):
            settings_of(*lines).check()
    settings_of("svc.C=-1,1").check()  # one bad value is one failed trial
    with pytest.raises(InputError, match="--metric one of accuracy, macro_f1"):
        objective_of(settings_of(SMOOTHING), "auc")
    with pytest.raises(InputError, match="over its limit of 5"):
        objective_of(settings_of(SMOOTHING, "+classifiers.own_nb._max_rows_=5"), None)
