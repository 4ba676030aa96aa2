"""`tarazu check` beside DVC's own answer, on a small pipeline that real DVC has run."""

import shutil
import subprocess
from contextlib import chdir
from hashlib import md5
from pathlib import Path

import pytest

from tarazu import installed
from tarazu.errors import InputError
from tarazu.review.rerun import within_tolerance
from tarazu.review.revisions import resolve
from tarazu.review.staleness import stale_warning
from tarazu.review.status import Pipeline, open_repo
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


def stale_stages():
    with open_repo() as repo:
        return {stage for stages in Pipeline(repo).stale_stages().values() for stage in stages}


def warns(repository, revision):
    return bool(stale_warning(resolve(repository.path, revision)))


def check_a_clone(repository, folder):
    repository.commit()
    repository.run("git", "clone", "--quiet", "..", folder)
    with chdir(folder / repository.path.name):
        return repository.tarazu("check")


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
    "a dropped dependency": ("dvc.yaml", "src/text, ", "", set()),
    "a dropped classifier": ("params.yaml", "  lr: {name: y}\n", "", set()),
    "a nested .git": ("src/text/.git", "", "gitdir: nowhere", set()),
    "a report": ("reports/each/nb", "x", "forged", {"classify@nb", "select"}),
    "a deleted report": ("reports/svm/metrics.json", "", None, {"svm"}),
}
# The quick warning expands no `foreach`, and takes a file that is not there for private data.
ONLY_DVC_SEES = {
    *("a deleted source", "a new classifier", "another params file", "a new dependency"),
    *("a command", "a deleted report", "a dropped dependency"),
}


@pytest.mark.parametrize("case", EDITS)
def test_the_stale_stages_are_those_of_dvc_status(pipeline, case):
    *change, expected = EDITS[case]
    edit(pipeline, *change)
    assert stale_stages() == dvc_status() == expected
    assert pipeline.tarazu("check").exit_code == bool(expected)
    assert not warns(pipeline, "HEAD")
    if case not in ONLY_DVC_SEES:
        assert warns(pipeline, "workspace") == warns(pipeline, pipeline.commit()) == bool(expected)


def test_edited_raw_data_and_a_run_that_stopped_halfway_are_stale(pipeline):
    edit(pipeline, "data/raw/اخبار", "an", "another")
    assert stale_stages() == dvc_status() == {"ingest"}
    pipeline.run("dvc", "add", "data/raw/اخبار")
    assert warns(pipeline, pipeline.commit())
    pipeline.run("dvc", "repro", "ingest")
    assert stale_stages() == dvc_status() == {"classify@nb", "classify@lr"}
    assert warns(pipeline, pipeline.commit())


def test_an_absolute_path_passes_here_and_in_a_clone(pipeline, tmp_path):
    outside = tmp_path / "outside"
    for name in ("a", "b.partial", ".git/HEAD"):
        pipeline.write(outside / name, "x")
    deps = f'[reports/each, "{pipeline.path}/style.yaml", "{outside}"]'
    edit(pipeline, "dvc.yaml", "[reports/each]", deps)
    pipeline.run("dvc", "repro", "select")
    assert stale_stages() == dvc_status() == set()
    assert not warns(pipeline, "workspace")
    assert check_a_clone(pipeline, tmp_path / "clone").exit_code == 0


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        (
            {"src/text/c.py": "1\r\n", "../.gitattributes": "* text=auto\n"},
            "line ends of src/text/c",
        ),
        ({"src/text/c.py": "1\r\n", "../.gitattributes": "* -text\n"}, None),
        ({"src/text/c.py": "1", "../.gitignore": "c.py\n"}, "git ignores src/text/c.py"),
        ({"input/a": "1", "../.git/info/exclude": "input\n"}, "git ignores input/a"),
        ({"input/a.bin": "1", "../.gitignore": "*.bin\n"}, "git ignores input/a.bin"),
        ({"input/a": "1", "../.gitignore": "**/input/**\n"}, None),
    ],
)
def test_check_passes_here_only_if_it_passes_in_a_clone(pipeline, tmp_path, files, problem):
    for name, content in files.items():
        pipeline.write(name, content)
    if (pipeline.path / "input").exists():
        edit(pipeline, "dvc.yaml", "src/text, ", "src/text, input, ")
    pipeline.run("dvc", "repro", "ingest")
    here, clone = pipeline.tarazu("check"), check_a_clone(pipeline, tmp_path / "clone")
    assert here.exit_code == clone.exit_code == bool(problem)
    assert (problem or "up to date") in here.stdout


def test_an_output_from_another_branch_is_pointed_out(pipeline):
    pipeline.write("data/interim/best", "another")
    result = pipeline.tarazu("check")
    assert (result.exit_code, "data/interim/best differ" in result.stdout) == (0, True)


def test_a_wheel_and_a_checkout_of_one_commit_are_one_version(tmp_path, monkeypatch):
    here = installed.installed_version()
    copy = shutil.copytree(Path(installed.__file__).parent, tmp_path / "tarazu")
    monkeypatch.setattr(installed, "__file__", str(copy / "installed.py"))
    (copy / "study/shared/src").mkdir(parents=True)
    (copy / "study/shared/src/run.py").write_text("import tarazu")
    (copy / "errors.py").write_bytes((copy / "errors.py").read_bytes().replace(b"\n", b"\r\n"))
    assert installed.installed_version() == here
    (copy / "errors.py").write_text("changed = True")
    assert installed.installed_version() != here


def test_the_advice_in_a_shallow_clone_works(reports, tmp_path):
    reports.run("git", "switch", "--quiet", "--create", "topic")
    reports.commit()
    reports.run(
        "git", "clone", "--quiet", "--depth=1", reports.path.parent.as_uri(), tmp_path / "c"
    )
    clone = tmp_path / "c" / reports.path.name
    with pytest.raises(InputError, match="shallow") as refusal:
        resolve(clone, "main")
    subprocess.run(str(refusal.value).split("`")[1], shell=True, cwd=clone, check=True)
    assert resolve(clone, "main").commit == resolve(clone, "HEAD~1").commit


def test_a_study_with_no_sources_is_stale_once_another_tarazu_is_installed(empty):
    def check_after_running(installed):
        out = {
            "path": str(paths.INSTALLED_VERSION),
            "md5": md5(installed).hexdigest(),
            "hash": "md5",
        }
        empty.write(
            "dvc.lock", {"schema": "2.0", "stages": {"version": {"cmd": "true", "outs": [out]}}}
        )
        return empty.tarazu("check").stdout

    empty.run("dvc", "init", "--subdir")
    empty.write(".gitignore", "/data/interim/\n")
    stage = {"cmd": "true", "always_changed": True, "outs": [str(paths.INSTALLED_VERSION)]}
    empty.write("dvc.yaml", {"stages": {"version": stage}})
    version.run({})
    assert "up to date" in check_after_running(paths.INSTALLED_VERSION.read_bytes())
    assert "another tarazu is installed" in check_after_running(b"tarazu 0.0.1")
    assert warns(empty, "workspace")
    assert not warns(empty, empty.commit())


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


@pytest.mark.pipeline
def test_a_stage_is_stale_by_its_code_after_config_alone_has_run(study, tmp_path):
    study.edit("src/tarazu/study/stages/table.py", "\ndef run(", "\nEDITED = True\n\n\ndef run(")
    assert study.repro("config") == ["config"]
    study.commit()
    study.git("clone", "--quiet", ".", tmp_path / "clone")
    for folder in (study.path, tmp_path / "clone"):
        printed = study.run("tarazu", "check", cwd=folder, check=False).stdout
        assert printed.splitlines()[1:-1] == ["  code changed (table)"]
    assert "code changed" in stale_warning(resolve(study.path, "HEAD"))
