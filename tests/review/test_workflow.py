import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tarazu.study.config.compose import compose_conf, write_params
from tarazu.study.params import parse_yaml

WORKFLOW = Path(__file__).parents[2] / ".github/workflows/review.yml"


def test_the_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint on PATH")
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_workflow_is_safe_for_forks_and_leaves_its_logic_to_make():
    workflow = parse_yaml(WORKFLOW.read_bytes(), WORKFLOW.name)
    assert (workflow["on"], workflow["permissions"]) == ("pull_request", {"contents": "read"})
    assert "secrets." not in WORKFLOW.read_text()
    steps = workflow["jobs"]["review"]["steps"]
    assert [step["run"] for step in steps if "run" in step] == ["make setup", "make review"]


@pytest.mark.parametrize(
    ("override", "packages"),
    [
        ("seed=0", set()),
        ("sweep=neural", {"gensim", "sentence-transformers", "torch"}),
        ("compute=dask", {"dask[distributed]"}),
    ],
)
def test_make_installs_the_extras_that_the_settings_need(checkout, monkeypatch, override, packages):
    monkeypatch.chdir(checkout.path)
    write_params(compose_conf(override))
    (checkout.path / ".venv").symlink_to(sys.prefix)
    make = "make", "--silent", "--assume-old=setup", "INSTALL=echo"
    words = checkout.run(*make, "needed-extras").stdout.split()
    assert {word.partition(">")[0] for word in words[2:]} == packages
    assert "tarazu.study.extras" in checkout.run(*make, "--dry-run", "review").stdout
