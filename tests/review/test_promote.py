"""`tarazu promote`, on commits of a composed params.yaml, and on a real experiment."""

import pytest
from typer.testing import CliRunner

from tarazu.cli import app
from tarazu.errors import InputError
from tarazu.study.config.compose import compose_conf, params_text
from tarazu.study.params import read_params


@pytest.fixture
def here(checkout, monkeypatch):
    monkeypatch.chdir(checkout.path)
    (checkout.path / "conf/svc/rbf.yaml").write_text(
        "kernel: rbf\nC: 100\ngamma: 0.001 # or scale\n"
    )
    tarazu("compose")
    checkout.commit()
    return checkout


def tarazu(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def experiment(study, name, *overrides):
    """Leave what `dvc exp run --temp` would, and return the run's settings."""
    settings, head = compose_conf(*overrides), study.git("rev-parse", "HEAD")
    (study.path / "params.yaml").write_text(params_text(settings))
    study.git("update-ref", f"refs/exps/{head[:2]}/{head[2:]}/{name}", study.git("stash", "create"))
    study.git("restore", "params.yaml")
    return settings


def edited_lines(study):
    lines = study.git("diff", "--unified=0", "conf").splitlines()
    return [line.partition(" #")[0] for line in lines if line[0] in "+-" and line[1] != line[0]]


@pytest.mark.parametrize(
    ("overrides", "lines"),
    [
        (["seed=3", "svc.gamma=1e-5"], ["+seed: 3", "+gamma: 1e-05"]),
        (["calibration=temperature"], ["+  - calibration: temperature"]),
        (["platt=sgd", "platt.epochs=7"], ["+  - platt: sgd", "+epochs: 7"]),
        (["corpus=file", "corpus.path='خبر ها.csv'"], ["+  - corpus: file", '+path: "خبر ها.csv"']),
        (["sweep=original", "classifiers.linear_svc.C=2"], ["+C: 2", "+  - sweep: original"]),
        (["+classifiers.linear_svc.class_weight={a:2}"], ["+class_weight: {a: 2}"]),
        (["~classifiers.linear_svc.C"], []),
        (["+classifiers.own_nb.note='no'"], ['+note: "no"']),
    ],
)
def test_a_run_is_written_as_its_owner_would(here, overrides, lines):
    comments = here.git("grep", "-h", "-o", "#.*", "conf")
    settings = experiment(here, "best", *overrides)
    tarazu("promote", "best")
    assert compose_conf() == read_params() == settings
    assert [line for line in edited_lines(here) if line[0] == "+"] == lines
    assert here.git("grep", "-h", "-o", "#.*", "conf") == comments
    assert "already has" in tarazu("promote", "best")


def test_classifiers_come_and_go_and_no_file_is_deleted(here):
    added = "+classifiers.ridge={_target_:sklearn.linear_model.RidgeClassifier,alpha:0.5}"
    settings = experiment(here, "best", "~classifiers.linear_svc", added)
    tarazu("promote", "best")
    assert compose_conf() == settings
    assert "linear_svc" in compose_conf("sweep=original")["classifiers"]


def test_an_inherited_setting_changes_only_the_chosen_option(here):
    before = compose_conf()
    settings = experiment(here, "best", "preprocess=original", "preprocess.drop_ascii=true")
    tarazu("promote", "best")
    assert (compose_conf(), compose_conf("preprocess=default")) == (settings, before)


def test_uncommitted_edits_are_kept_or_nothing_changes(here):
    experiment(here, "best", "svc.C=7", "seed=4")
    here.edit("conf/svc/rbf.yaml", "C: 100", "C: 5")
    with pytest.raises(InputError, match=r"uncommitted edits to svc\.C"):
        tarazu("promote", "best")
    here.edit("conf/svc/rbf.yaml", "C: 5", "C: 100")
    here.edit("params.yaml", "gamma: 0.001", "gamma: 9")
    with pytest.raises(InputError, match=r"params\.yaml has edits"):
        tarazu("promote", "best")
    assert here.git("status", "--short") == "M params.yaml"
    here.git("restore", "params.yaml")
    here.edit("conf/svc/rbf.yaml", "gamma: 0.001", "gamma: 0.5")
    assert "still differs from that run in svc.gamma" in tarazu("promote", "best")
    assert (read_params()["svc"]["C"], read_params()["svc"]["gamma"]) == (7, 0.5)


def test_the_workspace_is_promoted_beside_an_edit_to_conf(here):
    here.edit("conf/config.yaml", "seed: 0", "seed: 2")
    with pytest.raises(InputError, match="nothing to promote"):
        tarazu("promote", "workspace")
    here.edit("params.yaml", "gamma: 0.001", "gamma: 9")
    tarazu("promote", "workspace")
    assert (compose_conf()["seed"], compose_conf()["svc"]["gamma"]) == (2, 9)
    assert read_params() == compose_conf()


def test_a_reference_is_kept_where_it_still_holds(here):
    here.edit("conf/svc/rbf.yaml", "C: 100", "C: ${seed}")
    here.commit()
    experiment(here, "best", "seed=3")
    tarazu("promote", "best")
    assert edited_lines(here) == ["-seed: 0", "+seed: 3"]


@pytest.mark.pipeline
def test_check_fails_a_committed_experiment_until_it_is_promoted(study):
    study.run("dvc", "exp", "run", "-S", "svc.C=10")
    study.commit()
    failed = study.run("tarazu", "check", check=False)
    assert (failed.returncode, "tarazu promote" in failed.stdout) == (1, True)
    study.run("tarazu", "promote", "HEAD")
    assert study.repro() == ["config"]
    study.run("tarazu", "check")
