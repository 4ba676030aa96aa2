"""`tarazu check` beside DVC's own answer, on a small pipeline that real DVC has run."""

import shutil
from hashlib import md5

import pytest

from tarazu.review.rerun import within_tolerance
from tarazu.review.revisions import resolve
from tarazu.review.staleness import stale_stages
from tarazu.study import paths
from tarazu.study.stages import version

PIPELINE = """\
vars: [{out: data/interim}]
stages:
  ingest:
    cmd: mkdir -p ${out} && cat ${corpus.path} > ${out}/rows
    deps: [src/text, "${corpus.path}"]
    outs: ["${out}/rows"]
  classify:
    foreach: ${classifiers}
    do:
      cmd: mkdir -p reports/each && echo ${item.name} > reports/each/${key}
      deps: ["${out}/rows", src/classify.py]
      params: [seed, "classifiers.${key}"]
      plots: [{"reports/each/${key}": {cache: false}}]
  page:
    matrix: {draft: [true], size: [1]}
    wdir: reports
    cmd: echo ${key} > each/page
    params: [{../style.yaml: null}]
    outs: [each/page]
  select:
    cmd: ls reports/each > ${out}/best
    deps: [reports/each]
    outs: ["${out}/best"]
  svm:
    cmd: mkdir -p reports/svm && cp hidden.json reports/svm/metrics.json
    metrics: [{reports/svm/metrics.json: {cache: false}}]
"""
FILES = {
    "dvc.yaml": PIPELINE,
    "params.yaml": (
        "seed: 1e-3\nunused: 1\ncorpus: {path: data/raw/اخبار}\n"
        "classifiers:\n  nb: {name: x, alpha: 1}\n  lr: {name: y}\n"
    ),
    "style.yaml": "font: 1\n",
    "hidden.json": '{"test": {"log_loss": 0.2}}',
    ".dvcignore": "__pycache__\n*.partial\n",
    ".gitignore": "__pycache__/\n/data/interim/\n",
    "src/classify.py": "1",
    "src/text/a.py": "2",
    "src/text/a/واژه.py": "3",
    "data/raw/اخبار": "an article",
}


@pytest.fixture(scope="session")
def first_run():
    return {}


@pytest.fixture
def pipeline(empty, first_run, tmp_path_factory):
    if first_run:
        shutil.copytree(first_run["copy"], empty.path.parent, dirs_exist_ok=True)
        return empty
    empty.run("dvc", "init", "--subdir")
    for name, content in FILES.items():
        empty.write(name, content)
    empty.run("dvc", "add", "data/raw/اخبار")
    empty.run("dvc", "repro")
    empty.commit()
    first_run["copy"] = shutil.copytree(empty.path.parent, tmp_path_factory.mktemp("p") / "copy")
    return empty


def stages_of(repository, revision):
    reasons = stale_stages(resolve(repository.path, revision))
    return {stage for stages in reasons.values() for stage in stages}


def dvc_status():
    from dvc.repo import Repo

    with Repo() as repo:
        return {stage for stage in repo.status() if not stage.endswith(".dvc")}


def edit(repository, name, old, new):
    file = repository.path / name
    if new is None:
        file.unlink()
    else:
        repository.write(name, file.read_text().replace(old, new) if old else new)


EDITS = {
    "nothing that is read": ("params.yaml", "unused: 1", "unused: 2", set()),
    "a number spelt anew": ("params.yaml", "1e-3", "0.001", set()),
    "bytecode": ("src/text/__pycache__/a.pyc", "", "x", set()),
    "a file in a source folder": ("src/text/a/واژه.py", "3", "4", {"ingest"}),
    "a new source file": ("src/text/b.py", "", "x", {"ingest"}),
    "a deleted source": ("src/classify.py", "", None, {"classify@nb", "classify@lr"}),
    "one classifier": ("params.yaml", "alpha: 1", "alpha: 2", {"classify@nb"}),
    "a new classifier": ("params.yaml", "  lr:", "  new: {name: z}\n  lr:", {"classify@new"}),
    "another params file": ("style.yaml", "\n", "\nsize: 2\n", {"page@true-1"}),
    "a command": ("dvc.yaml", "ls reports", "ls -1 reports", {"select"}),
    "a new dependency": ("dvc.yaml", "[reports/each]", "[reports/each, style.yaml]", {"select"}),
    "a report": ("reports/each/nb", "x", "forged", {"classify@nb", "select"}),
    "a deleted report": ("reports/svm/metrics.json", "", None, {"svm"}),
}


@pytest.mark.parametrize("case", EDITS)
def test_the_stale_stages_are_those_of_dvc_status(pipeline, case):
    *change, expected = EDITS[case]
    edit(pipeline, *change)
    assert stages_of(pipeline, "workspace") == dvc_status() == expected
    assert stages_of(pipeline, "HEAD") == set()
    assert stages_of(pipeline, pipeline.commit()) == expected
    assert pipeline.tarazu("check").exit_code == bool(expected)


def test_an_orphan_or_a_dropped_dependency_is_stale(pipeline):
    edit(pipeline, "params.yaml", "  lr: {name: y}\n", "")
    edit(pipeline, "dvc.yaml", "src/text, ", "")
    printed = pipeline.tarazu("check").stdout
    assert "dvc.lock holds a stage that dvc.yaml lacks (classify@lr)" in printed
    assert "dvc.yaml no longer lists src/text (ingest)" in printed


def test_edited_raw_data_and_a_run_that_stopped_halfway_are_stale(pipeline):
    edit(pipeline, "data/raw/اخبار", "an", "another")
    assert stages_of(pipeline, "workspace") == dvc_status() == {"ingest"}
    pipeline.run("dvc", "add", "data/raw/اخبار")
    assert stages_of(pipeline, pipeline.commit()) == {"ingest"}
    pipeline.run("dvc", "repro", "ingest")
    assert stages_of(pipeline, pipeline.commit()) == dvc_status() == {"classify@nb", "classify@lr"}


def test_a_study_with_no_sources_is_stale_once_another_tarazu_is_installed(empty):
    def check_after_running(installed):
        out = {"path": str(paths.INSTALLED_VERSION), "md5": md5(installed).hexdigest()}
        empty.write("dvc.lock", {"stages": {"version": {"cmd": "true", "outs": [out]}}})
        return empty.tarazu("check").stdout

    stage = {"cmd": "true", "always_changed": True, "outs": [str(paths.INSTALLED_VERSION)]}
    empty.write("dvc.yaml", {"stages": {"version": stage}})
    version.run({})
    assert "up to date" in check_after_running(paths.INSTALLED_VERSION.read_bytes())
    assert "another tarazu is installed" in check_after_running(b"tarazu 0.0.1")
    assert stages_of(empty, empty.commit()) == set()


def test_a_fresh_clone_is_up_to_date_and_reruns_what_it_has_data_for(
    pipeline, tmp_path, monkeypatch
):
    pipeline.run("git", "clone", "--quiet", "..", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone" / pipeline.path.name)
    result = pipeline.tarazu("check", "--rerun")
    assert result.exit_code == 0
    assert "ingest, classify@nb, classify@lr and 1 more did not rerun" in result.stdout


def test_a_rerun_finds_what_hashes_miss_and_touches_nothing(pipeline):
    edit(pipeline, "hidden.json", "0.2", "0.21")
    assert pipeline.tarazu("check").exit_code == 0
    result = pipeline.tarazu("check", "--rerun")
    assert result.exit_code == 1
    assert (
        "test.log_loss in reports/svm/metrics.json is 0.2, but a rerun gives 0.21" in result.stdout
    )
    assert pipeline.run("git", "status", "--short") == "M hidden.json"


@pytest.mark.parametrize(
    ("key", "before", "after", "holds"),
    [
        ("test.log_loss", 0.1, 0.1015, True),
        ("test.log_loss", 0.1, 0.103, False),
        ("nb.accuracy", 0.9, 0.8875, True),
        ("nb.accuracy", 0.9, 0.85, False),
        ("support_vectors", 546, 548, True),
        ("best.name", "nb", "lr", False),
        ("nb", None, {"accuracy": 1}, False),
    ],
)
def test_tolerances(key, before, after, holds):
    assert within_tolerance(key, before, after) == holds
