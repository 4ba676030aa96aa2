import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parents[1]
QUICK_CLASSIFIERS = ("own_nb", "own_logistic", "gaussian_nb")
GIT_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("TARAZU_DATA"):
        pytest.skip("needs a real corpus: set TARAZU_DATA to the folder that holds them")
    return Path(os.environ["TARAZU_DATA"]).resolve()


@dataclass
class Study:
    """A git repository that holds a study, and commands run in it as a user would."""

    path: Path

    def run(self, *command, check=True, env=None, **options):
        programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            [str(word) for word in command],
            cwd=options.pop("cwd", self.path),
            env=os.environ | GIT_IDENTITY | {"PATH": programs} | (env or {}),
            capture_output=True,
            text=True,
            **options,
        )
        assert not (check and done.returncode), f"{command} failed:\n{done.stdout}\n{done.stderr}"
        return done

    def git(self, *arguments):
        return self.run("git", *arguments).stdout.strip()

    def commit(self, message="Change the study"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new, 1))

    def json(self, name):
        return json.loads((self.path / name).read_text())

    def repro(self, *arguments):
        """Run `dvc repro`, and return the names of the stages that ran."""
        output = self.run("dvc", "repro", *arguments).stdout
        return re.findall(r"(?m)^Running stage '(.*)':", output)


def check_out(path):
    """A new repository with what a commit of the working tree would hold."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0"):
        if (REPOSITORY / name).is_file():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, path / name)
    study = Study(path)
    study.git("init", "--quiet", "--initial-branch", "main")
    study.commit("Start")
    return study


@pytest.fixture
def checkout(tmp_path):
    """The repository as it is, with no cache and nothing run."""
    return check_out(tmp_path / "checkout")


@pytest.fixture(scope="session")
def reproduced(tmp_path_factory):
    """A study cut down to QUICK_CLASSIFIERS, run and committed once. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    path = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "reproduced"
    with FileLock(f"{path}.lock"):
        if not path.with_suffix(".done").exists():
            shutil.rmtree(path, ignore_errors=True)
            study = check_out(path)
            for file in (path / "conf/classifiers").glob("*.yaml"):
                if file.stem not in QUICK_CLASSIFIERS:
                    file.unlink()
            study.run("tarazu", "compose")
            study.repro()
            study.commit("Run the quick classifiers")
            path.with_suffix(".done").touch()
    return Study(path)


@pytest.fixture
def study(reproduced, tmp_path):
    """A copy of `reproduced`, DVC cache included."""
    return Study(shutil.copytree(reproduced.path, tmp_path / "study"))


@pytest.fixture(scope="session")
def sample():
    """The sample corpus, as rows of its file."""
    lines = (REPOSITORY / "data/raw/sample.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY
