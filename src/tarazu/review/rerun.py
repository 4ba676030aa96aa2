"""Running every stage again in a scratch copy of the study, to see whether its metrics hold."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tarazu.errors import InputError
from tarazu.review.changes import differences
from tarazu.review.git import git
from tarazu.review.pipeline import Stage, contains, declared_stages
from tarazu.review.revisions import Workspace
from tarazu.study import paths

# Another CPU changes the last digits of a score. That nudges most metrics, but it moves those
# that count rows by a whole row wherever two classes were all but tied.
TOLERANCE, RELATIVE_TOLERANCE, COUNTING_TOLERANCE = 0.002, 0.01, 0.03
_COUNTING = ("accuracy", "macro_f1", "ece")
_METRICS_FILES = (paths.SVM_METRICS, paths.NEWS_METRICS, paths.LEADERBOARD)


@dataclass(frozen=True)
class Rerun:
    moved: list[str]  # a sentence for each metric past its tolerance
    absent: list[str]  # raw data that this clone lacks
    skipped: list[str]  # the stages that need it


def rerun_pipeline(workspace: Workspace) -> Rerun:
    stages = declared_stages(workspace)
    inputs = _raw_inputs(stages)
    absent = [path for path in inputs if not (workspace.root / path).exists()]
    skipped = _downstream(stages, absent)
    targets = [stage.name for stage in stages if stage.name not in skipped]
    if not targets:
        raise InputError(f"No stage can run without {', '.join(absent)}. Run `dvc pull`.")
    with tempfile.TemporaryDirectory(prefix="tarazu-") as scratch:
        # At the same depth, so that a path which starts with ../ stays inside the scratch folder.
        copy = Path(scratch, *workspace.root.parts[1:])
        _copy(workspace.root, copy, inputs)
        _reproduce(copy, targets if skipped else [])
        return Rerun(list(_moved(workspace, Workspace(copy))), absent, skipped)


def within_tolerance(key: str, before: Any, after: Any) -> bool:
    if not (isinstance(before, int | float) and isinstance(after, int | float)):
        return False
    allowed = COUNTING_TOLERANCE if key.endswith(_COUNTING) else TOLERANCE
    return abs(after - before) <= max(allowed, RELATIVE_TOLERANCE * abs(before))


def _moved(before: Workspace, after: Workspace) -> Iterator[str]:
    for file in _METRICS_FILES:
        for key, (old, new) in differences(before.yaml(file), after.yaml(file)).items():
            if not within_tolerance(key, old, new):
                yield f"{key} in {file} is {old}, but a rerun gives {new}"


def _raw_inputs(stages: list[Stage]) -> list[str]:
    """The dependencies that no stage writes."""
    outs = [out for stage in stages for out in stage.outs]
    deps = dict.fromkeys(dep for stage in stages for dep in stage.deps)
    return [dep for dep in deps if not _touches(dep, outs)]


def _downstream(stages: list[Stage], absent: list[str]) -> list[str]:
    blocked: list[Stage] = []
    while True:
        lacking = [*absent, *(out for stage in blocked for out in stage.outs)]
        found = [stage for stage in stages if any(_touches(dep, lacking) for dep in stage.deps)]
        if found == blocked:
            return [stage.name for stage in blocked]
        blocked = found


def _touches(path: str, others: list[str]) -> bool:
    return any(contains(path, other) or contains(other, path) for other in others)


def _copy(root: Path, copy: Path, inputs: list[str]) -> None:
    """Copy what git would commit, and the raw data that it ignores."""
    listing = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    relative_inputs = (path for path in inputs if not Path(path).is_absolute())
    for name in dict.fromkeys([*filter(None, os.fsdecode(listing).split("\0")), *relative_inputs]):
        source, target = root / name, Path(os.path.normpath(copy / name))
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True, copy_function=_copy_file)
        elif source.is_file():
            _copy_file(source, target)


def _copy_file(source: str | Path, target: str | Path) -> None:
    if not Path(target).exists():  # it may be read-only, as DVC leaves linked data
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)


def _reproduce(copy: Path, targets: list[str]) -> None:
    # Inside a git hook, GIT_DIR and its kin would point these commands at the real repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment["DVC_SITE_CACHE_DIR"] = str(copy / ".git" / "dvc")
    repro = [sys.executable, "-m", "dvc", "repro", "--force", *targets]
    for command in (["git", "init", "--quiet"], ["git", "add", "--all"], repro):
        if subprocess.run(command, cwd=copy, env=environment, stdout=sys.__stderr__).returncode:
            raise InputError("The pipeline failed in a scratch copy of the study: see above.")
