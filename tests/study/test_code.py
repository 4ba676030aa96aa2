"""A stage's fingerprint follows the code that it imports, and nothing else."""

import json
import os
import re
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from tarazu.parts import CLASSES
from tarazu.study import paths
from tarazu.study.code import Code, fingerprints, stage_sources
from tarazu.study.launch import module_of
from tarazu.study.libraries import installed_versions
from tarazu.study.params import parse_yaml, read_params

OWN = {
    "mine/__init__.py": "",
    "mine/model.py": "def make():\n    from .weights import scale\n    return scale\n",
    "mine/weights.py": "from pathlib import Path\nscale = Path(__file__).with_name('words.txt')\n",
    "mine/words.txt": "one\n",
    "mine/stage.py": "import importlib\nimportlib.import_module('helper')\ndef run(params): ...\n",
    "mine/notebook.py": "import tarazu\ndef run(params): ...\n",
    "mine/named.txt": "",
    "mine/unused.py": "X = 1\n",
    "helper.py": "import yaml\n",
}


@pytest.fixture(scope="module")
def folder(repository, tmp_path_factory):
    path = tmp_path_factory.mktemp("study")
    shutil.copytree(repository / "src", path / "src", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(repository / "params.yaml", path)
    for name, text in OWN.items():
        (path / "src" / name).parent.mkdir(exist_ok=True)
        (path / "src" / name).write_text(text)
    return path


@pytest.fixture
def stale_after(folder, monkeypatch):
    monkeypatch.chdir(folder)
    params = read_params()
    params["classifiers"]["mine"] = {"_target_": "mine.model.make", "file": "src/mine/named.txt"}

    def edit(name, change):
        file, before = Path("src", name), fingerprints(stage_sources(params), {})
        source = file.read_bytes()
        file.write_bytes(change(source))
        after = fingerprints(stage_sources(params), {})
        file.write_bytes(source)
        return {stage for stage in before if before[stage] != after[stage]}

    return edit


@pytest.mark.parametrize(
    ("name", "stages"),
    [
        ("mine/weights.py", {"classify@mine"}),
        ("mine/words.txt", {"classify@mine"}),
        ("helper.py", {"mine.stage"}),
        ("mine/named.txt", {"classify@mine"}),
        ("tarazu/corpus/dates.py", {"ingest", "mine.notebook"}),
        ("mine/unused.py", set()),
        ("tarazu/classifiers/logistic.py", {"classify@own_logistic"}),
        ("tarazu/stack/ridge.py", {"classify@stack", "check_labels", "mine.notebook"}),
        ("tarazu/report/templates/style.css", {"report_page"}),
        ("tarazu/cli/rank.py", set()),
    ],
)
def test_an_edit_reaches_the_stages_that_use_it(stale_after, name, stages):
    assert stale_after(name, lambda source: source + b"\nEDITED = 1\n") == stages


def test_the_readers_reach_no_classifier(stale_after):
    stale = stale_after("tarazu/corpus/columns.py", lambda source: source + b"\nEDITED = 1\n")
    assert "ingest" in stale
    assert not any("@" in stage or stage == "select" for stage in stale)


def test_the_decision_function_reaches_the_one_classifier_that_it_scores(stale_after):
    stale = stale_after("tarazu/svm/kernels.py", lambda source: source + b"\nEDITED = 1\n")
    assert {stage for stage in stale if "@" in stage} == {"classify@linear_svc"}


def test_comments_docstrings_and_line_ends_reach_nothing(stale_after):
    def reword(source):
        return b"# A remark.\n" + source.replace(b"users", b"people").replace(b"\n", b"\r\n")

    assert stale_after("tarazu/errors.py", reword) == set()


def test_a_librarys_version_reaches_the_stages_that_import_it(folder, monkeypatch):
    monkeypatch.chdir(folder)
    params = read_params()
    params["classifiers"]["net"] = {"_target_": "tarazu.neural.networks.Anything"}
    stages = stage_sources(params)

    def stale_with(library):
        before, after = (fingerprints(stages, {library: number}) for number in "12")
        return {stage for stage in stages if before[stage] != after[stage]}

    assert {"train_svc", "classify@complement_nb"} < stale_with("sklearn")
    assert "preprocess" in stale_with("hazm")
    assert "train_svc" not in stale_with("hazm") | stale_with("matplotlib")
    assert stale_with("torch") == {"classify@net"}
    assert stale_with("yaml") == {"mine.stage"}
    assert stale_with("dvc") == stale_with("tqdm") == set()
    assert installed_versions({"yaml", "sklearn", "absent"}) == {
        "sklearn": version("scikit-learn"),
        "yaml": version("pyyaml"),
    }


@pytest.mark.pipeline
def test_a_new_library_is_noticed_and_reruns_its_stages(study, tmp_path):
    record = tmp_path / "site/jinja2-99.0.dist-info/METADATA"
    record.parent.mkdir(parents=True)
    record.write_text("Name: jinja2\nVersion: 99.0\n")
    newer = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), str(study.path / "src")])}
    change = f"jinja2 {version('jinja2')} → 99.0"
    assert change in study.run("tarazu", "check", env=newer).stdout

    study.edit("requirements.lock", f"jinja2=={version('jinja2')}", "jinja2==99.0")
    ran = study.run("dvc", "repro", env=newer).stdout
    assert re.findall("Running stage '(.*)'", ran) == ["config", "report_page"]
    assert json.loads(study.run("tarazu", "review", "--json").stdout)["code"] == [change]

    study.run("python", "src/run.py", "version", env=newer)
    assert (study.path / paths.COMPOSED).exists()
    study.run("python", "src/run.py", "version")
    assert study.repro("config") == ["config"]
    assert study.json(paths.LIBRARIES)["jinja2"] == version("jinja2")


@pytest.mark.pipeline
def test_own_code_that_dvc_does_not_watch_is_refused(study):
    (study.path / "lib").mkdir()
    (study.path / "lib/outside.py").write_text("def zero(y, probabilities):\n    return 0\n")
    metric = "metrics: {zero: {_target_: outside.zero, higher_is_better: true}}"
    study.edit("conf/config.yaml", "metrics: {}", metric)
    command, found = ("python", "src/run.py", "config"), {"PYTHONPATH": "lib"}
    assert "imports lib/outside.py" in study.run(*command, env=found, check=False).stderr
    study.edit("dvc.yaml", "params.yaml, src,", "params.yaml, src, lib,")
    study.run(*command, env=found)


TRACE = """
import runpy, sys
sys.path.insert(0, "src")
runpy.run_path("src/run.py")
print(*(name for name in sys.modules if name.startswith("tarazu.")))
"""
LAUNCHER = {"tarazu.study.launch", "tarazu.parallel", "tarazu.installed", "tarazu.memory"}
LOADED = {f"tarazu.{name}".rpartition(".")[0] for name in CLASSES.values()}


@pytest.mark.pipeline
def test_each_stage_runs_on_its_listed_params_and_imports_what_is_hashed(study, monkeypatch):
    monkeypatch.chdir(study.path)
    params = parse_yaml(Path("params.yaml").read_bytes(), "params.yaml")
    lock = parse_yaml(Path("dvc.lock").read_bytes(), "dvc.lock")["stages"]
    for stage in sorted(lock.keys() - {"config"}):
        visible = {"compute": params["compute"]}
        for key, value in lock[stage].get("params", {}).get("params.yaml", {}).items():
            group, _, inner = key.partition(".")
            visible[group] = visible.get(group, {}) | {inner: value} if inner else value
        settings = visible if "@" in stage else None
        if stage == "select":  # the winner's settings and code reach it in data/interim/winner
            visible["classifiers"], settings = params["classifiers"], params
        Path("params.yaml").write_text(json.dumps(visible))
        imported = study.run("python", "-c", TRACE, *stage.split("@")).stdout.split()
        hashed = Code().sources([module_of(stage.partition("@")[0])], settings).digests
        assert set(imported) - hashed.keys() <= LAUNCHER | LOADED, stage
    assert study.git("diff", "--name-only") == "params.yaml"
