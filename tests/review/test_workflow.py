import shutil
import subprocess
from pathlib import Path

import pytest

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
