"""Commands run in a scratch clone of the repository's last commit."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from timing import Comparison

REPOSITORY = Path(__file__).parents[1]
PROGRAMS = Path(sys.executable).parent
IMPORT = "import sklearn.svm"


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
        with tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            with subprocess.Popen(
                list(map(str, command)),
                cwd=self.path,
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=log,
            ) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                log.seek(0)
                sys.exit(f"{command} failed:\n{log.read().decode()}")
        seconds = time.perf_counter() - start
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20)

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
        identity = "-c", "user.name=bench", "-c", "user.email=bench@example.com"
        self.run("git", *identity, "commit", "--allow-empty", "--message", "Measure")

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
        clone.run("python", "-m", "compileall", "src")  # as `make setup` does
        yield clone
