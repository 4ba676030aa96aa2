"""`tarazu upgrade`, on studies that a real install of the first release made."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from tarazu.installed import installed_source
from tarazu.study import upgrade
from tarazu.study.config.compose import compose_conf
from tarazu.study.params import STUDY_VERSION, read_params
from tarazu.study.template import as_recorded, recorded, template

FIRST_RELEASE = "b4c10aa"
OWN_STAGE = "stage", "add", "-n", "count", "-d", "data/interim/corpus.parquet", "-O", "count.txt"
OWN_CLASSIFIER = "# Mine\n_target_: sklearn.linear_model.RidgeClassifier\nalpha: 0.5\n"


def test_the_template_is_recorded():
    assert {name: as_recorded(text) for name, text in template().items()} == recorded(
        STUDY_VERSION
    ), (
        "A file that `tarazu init` copies has changed. If this version has been released, raise"
        " STUDY_VERSION and conf/config.yaml's. Then run `python -m tarazu.study.template`."
    )


@pytest.fixture(scope="module")
def release(repository, tmp_path_factory):
    """The environment in which `python` finds the first release."""
    folder = tmp_path_factory.mktemp("release")
    archive = ["git", "archive", "--output", folder / "source.tar", FIRST_RELEASE]
    if subprocess.run(archive, cwd=repository).returncode:
        pytest.skip(f"needs commit {FIRST_RELEASE}, which this copy of the repository lacks")
    shutil.unpack_archive(folder / "source.tar", folder / "source", filter="data")
    install = ["pip", "install", "--quiet", "--no-deps", "--python", sys.executable, "--target"]
    subprocess.run(
        [sys.executable, "-m", "uv", *install, "site", "./source"], cwd=folder, check=True
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder / "site"), str(repository / "src")])}


@pytest.fixture
def start(release, checkout, tmp_path, monkeypatch):
    def init(*options):
        checkout.run("python", "-m", "tarazu", "init", tmp_path / "old", *options, env=release)
        monkeypatch.chdir(tmp_path / "old")
        return replace(checkout, path=tmp_path / "old")

    return init


def contents(study):
    names = study.git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    return {name: file.read_text() for name in names if (file := study.path / name).exists()}


def test_an_untouched_study_becomes_a_new_one(start, checkout, tmp_path):
    study = start()
    given = {name: as_recorded(text) for name, text in contents(study).items()}
    assert given.items() > recorded(1).items()
    for command in (["repro"], ["exp", "run", "-S", "seed=1"]):
        assert "Run `tarazu upgrade`" in study.run("dvc", *command, check=False).stderr
    assert "Conflicts" not in study.run("tarazu", "upgrade").stdout
    checkout.run("tarazu", "init", tmp_path / "new")
    assert contents(study) == contents(replace(study, path=tmp_path / "new"))
    assert installed_source() in (study.path / "requirements.txt").read_text()


@pytest.mark.pipeline
def test_an_edited_study_keeps_its_edits_and_runs(start, release, repository, tmp_path):
    corpus = shutil.copy(repository / "data/raw/sample.jsonl", tmp_path / "خبر ها.jsonl")
    study = start("--corpus", corpus, "--label", "newsPath", "--label-level", "2")
    for file in (study.path / "conf/classifiers").glob("*.yaml"):
        if file.stem != "own_nb":
            file.unlink()
    (study.path / "conf/classifiers/ridge.yaml").write_text(OWN_CLASSIFIER)
    shutil.copy(study.path / "conf/corpus/file.yaml", study.path / "conf/corpus/mine.yaml")
    study.edit("conf/config.yaml", "corpus: file", "corpus: mine")
    study.edit("conf/config.yaml", "seed: 0", "# Lucky\nseed: 7 # for the paper")
    study.edit("conf/svc/rbf.yaml", "kernel: rbf", "kernel: linear")
    study.edit(".gitignore", "/dist/\n", "/dist/\n/notes/\n")
    study.run("python", "-m", "tarazu", "compose", env=release)
    study.run("dvc", *OWN_STAGE, "wc -c data/interim/corpus.parquet > count.txt")
    study.run("dvc", "repro", "count", env=release)
    study.commit()
    history = study.git("rev-parse", "HEAD")
    study.edit("params.yaml", "n_samples: 5000", "n_samples: 400")

    printed = study.run("tarazu", "upgrade").stdout
    assert "Conflicts" not in printed
    assert "params.yaml still differs from conf/ in table.n_samples." in printed
    upgraded = contents(study)
    assert "# Lucky\nseed: 7 # for the paper\n" in upgraded["conf/config.yaml"]
    assert upgraded["conf/classifiers/ridge.yaml"] == OWN_CLASSIFIER
    assert "/notes/" in upgraded[".gitignore"]
    assert "already" in study.run("tarazu", "upgrade").stdout
    assert (contents(study), study.git("rev-parse", "HEAD")) == (upgraded, history)

    assert {"count", "classify@ridge", "train_svc"} < set(study.repro())
    settings = read_params()
    assert (settings["table"]["n_samples"], settings["svc"]["kernel"]) == (400, "linear")
    assert settings["corpus"]["path"] == "data/raw/corpus/خبر ها.jsonl"
    assert settings["corpus"].keys() == compose_conf("corpus=file")["corpus"].keys()
    assert "linear_svc" not in settings["classifiers"]
    study.run("tarazu", "promote", "workspace")
    assert study.repro() == ["version", "config"]
    study.run("tarazu", "check")
    study.run("tarazu", "review")


def test_a_run_from_before_the_upgrade_can_be_promoted(start):
    study = start()
    study.edit("params.yaml", "seed: 0", "seed: 5")
    run = study.git("stash", "create")
    study.git("restore", ".")
    upgrade.upgrade_study()
    settings = read_params()
    study.run("tarazu", "promote", run)
    assert compose_conf() == settings | {"seed": 5}


def test_conflicts_are_named_and_the_owners_side_stays(start):
    study = start()
    study.edit("conf/svc/rbf.yaml", "C: 100", "C: 3")
    study.edit("conf/table/file.yaml", "source: file", "source: file\ndecimal: ','")
    study.edit("review.mk", "BASE ?= $(shell", "BASE ?= develop # $(shell")
    with (study.path / "dvc.yaml").open("a") as pipeline:
        pipeline.write("  mine:\n    cmd: echo ${_stamp.reads.table}\n")
    done = study.run("tarazu", "upgrade", check=False)
    assert done.returncode == 1
    for named in ("conf/table/file.yaml: your decimal is", "review.mk.new", "mine reads _stamp"):
        assert named in done.stdout
    assert "your C" not in done.stdout
    assert read_params()["svc"]["C"] == 3
    assert "develop" in (study.path / "review.mk").read_text()
    assert (study.path / "review.mk.new").read_text() == template()["review.mk"]


def test_an_upgrade_that_was_killed_is_finished_by_the_next(start, tmp_path, monkeypatch):
    study = start()
    study.edit("conf/config.yaml", "seed: 0", "seed: 7")
    study.edit("params.yaml", "n_samples: 5000", "n_samples: 400")
    old = shutil.copytree(study.path, tmp_path / "copy")
    files = list(upgrade.upgrade_study().files.items())
    for written in (1, len(files) // 2, len(files) - 1):
        stopped = replace(study, path=shutil.copytree(old, tmp_path / str(written)))
        monkeypatch.chdir(stopped.path)
        upgrade.write_all(dict(files[:written]))
        assert upgrade.upgrade_study().conflicts == []
        assert contents(stopped) == contents(study)
