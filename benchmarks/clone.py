"""Commands run in a scratch clone of the repository's last commit."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from timing import Comparison

REPOSITORY = Path(__file__).parents[1]
PROGRAMS = Path(sys.executable).parent
IMPORT = "import sklearn.svm"
# A process's peak memory starts at its parent's, so a small one stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gib: float  # of the largest process


@dataclass(frozen=True)
class Clone:
    path: Path

    def run(self, *command: object) -> Cost:
        environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        if "TARAZU_DATA" in environment:
            environment["TARAZU_DATA"] = str(Path(environment["TARAZU_DATA"]).resolve())
        starter = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
        done = subprocess.run(starter, cwd=self.path, env=environment, capture_output=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr.decode()}")
        return Cost(*map(float, done.stdout.split()))

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.path / name).read_text()
        assert old in text, f"{name} lacks {old}"
        (self.path / name).write_text(text.replace(old, new, 1))

    def choose(self, corpus: Path, sweep: str) -> None:
        self.edit("conf/config.yaml", "corpus: sample", "corpus: file")
        self.edit("conf/config.yaml", "sweep: default", f"sweep: {sweep}")
        self.edit("conf/corpus/file.yaml", "data/raw/corpus.jsonl", f"'{corpus}'")
        self.run("tarazu", "compose")

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--allow-empty", "--message", "Measure")

    def forget_results(self) -> None:
        for folder in (".dvc/cache", "data/interim", "data/models"):
            shutil.rmtree(self.path / folder, ignore_errors=True)

    def budget(
        self,
        work: str,
        command: tuple[object, ...],
        imports: float | None,
        repeats: int = 5,
        prepare: Callable[[], object] | None = None,
    ) -> Comparison:
        """A command beside the time that Python takes to import scikit-learn's SVM."""
        return Comparison(
            work,
            f"`{IMPORT}`",
            ours=lambda: self.run(*command),
            theirs=lambda: self.run("python", "-c", IMPORT),
            target=imports,
            repeats=repeats,
            budget=True,
            prepare=prepare,
        )


@contextmanager
def fresh_clone() -> Iterator[Clone]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", REPOSITORY, folder], check=True)
        clone = Clone(Path(folder))
        clone.run("git", "config", "user.name", "bench")
        clone.run("git", "config", "user.email", "bench@example.com")
        clone.run("python", "-m", "compileall", "src")  # as `make setup` does
        yield clone
