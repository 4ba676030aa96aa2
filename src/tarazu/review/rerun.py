"""Running every stage again in a scratch copy of the study, to see whether its metrics hold."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tarazu.errors import InputError
from tarazu.review.copies import copy_files, files_for_git, scratch_environment
from tarazu.review.revisions import Workspace
from tarazu.review.status import Pipeline, overlaps, paths_of
from tarazu.study import paths
from tarazu.study.config.data_files import KNOWN_ABSENT
from tarazu.study.nested import differences

# Another CPU changes the last digits of a score. That nudges most metrics, but it moves those
# that count rows by a whole row wherever two classes were all but tied.
TOLERANCE, RELATIVE_TOLERANCE, COUNTING_TOLERANCE = 0.002, 0.01, 0.03
_COUNTING = ("accuracy", "macro_f1", "ece")
_METRICS_FILES = (paths.SVM_METRICS, paths.NEWS_METRICS, paths.LEADERBOARD)


@dataclass(frozen=True)
class Rerun:
    """What running every stage again showed."""

    moved: list[str]  # a sentence for each metric past its tolerance
    absent: list[str]  # raw data that this clone lacks
    skipped: list[str]  # the stages that need it


def rerun_pipeline(pipeline: Pipeline) -> Rerun:
    """Rerun every stage whose raw data is at hand, and compare its metrics with the workspace's."""
    root, inputs = Path.cwd(), pipeline.raw_inputs()
    absent = [path for path in inputs if not path.exists()]
    skipped = _downstream(pipeline, absent)
    targets = [stage.addressing for stage in pipeline.stages if stage.addressing not in skipped]
    names = [path.as_posix() for path in absent]
    if not targets:
        raise InputError(f"No stage can run without {', '.join(names)}. Run `dvc pull`.")
    with tempfile.TemporaryDirectory(prefix="tarazu-") as scratch:
        # At the same depth, so that a path which starts with ../ stays inside the scratch folder.
        copy = Path(scratch, *root.parts[1:])
        copy_files(root, copy, [*files_for_git(root), *inputs])
        _reproduce(copy, targets if skipped else [], names)
        return Rerun(list(_moved(Workspace(root), Workspace(copy))), names, skipped)


def within_tolerance(key: str, before: Any, after: Any) -> bool:
    """Whether another CPU could explain the change in the metric at `key`."""
    if not (isinstance(before, int | float) and isinstance(after, int | float)):
        return False
    allowed = COUNTING_TOLERANCE if key.endswith(_COUNTING) else TOLERANCE
    return abs(after - before) <= max(allowed, RELATIVE_TOLERANCE * abs(before))


def _moved(before: Workspace, after: Workspace) -> Iterator[str]:
    for file in _METRICS_FILES:
        for key, (old, new) in differences(before.yaml(file), after.yaml(file)).items():
            if not within_tolerance(key, old, new):
                yield f"{key} in {file} is {old}, but a rerun gives {new}"


def _downstream(pipeline: Pipeline, absent: list[Path]) -> list[str]:
    """The stages that read any of `absent`, directly or through other stages."""
    blocked: list[Any] = []
    while True:
        lacking = [*absent, *(out for stage in blocked for out in paths_of(stage.outs))]
        found = [s for s in pipeline.stages if any(overlaps(d, lacking) for d in paths_of(s.deps))]
        if len(found) == len(blocked):
            return [stage.addressing for stage in blocked]
        blocked = found


def _reproduce(copy: Path, targets: list[str], absent: list[str]) -> None:
    # Inside a git hook, GIT_DIR and its kin would point these commands at the real repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= scratch_environment(copy / ".git/dvc") | {KNOWN_ABSENT: json.dumps(absent)}
    repro = [sys.executable, "-m", "dvc", "repro", "--force", *targets]
    for command in (["git", "init", "--quiet"], ["git", "add", "--all"], repro):
        if subprocess.run(command, cwd=copy, env=environment, stdout=sys.__stderr__).returncode:
            raise InputError("The pipeline failed in a scratch copy of the study: see above.")
