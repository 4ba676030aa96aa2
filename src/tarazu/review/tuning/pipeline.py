"""DVC's part in a search. The current folder is the scratch copy, which shares the DVC cache."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from dvc.config import Config
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.stage import PipelineStage

from tarazu.errors import InputError, some_of
from tarazu.files import write_text
from tarazu.review.experiments import find_experiments
from tarazu.review.git import commit_of, git
from tarazu.review.rerun import copy_files
from tarazu.review.revisions import Commit
from tarazu.review.status import local_files, path_of
from tarazu.study import paths
from tarazu.study.config import edits
from tarazu.study.config.compose import params_text
from tarazu.study.config.data_files import refuse_files_bound_for_git, refuse_missing_files
from tarazu.study.params import Params, read_params


def adopt_settings(workspace: Path, settings: Params, composed: Params) -> None:
    """Make `settings` the copy's, and give it the workspace's cache and the data that they name.

    `composed` is what conf/ gives with no override.
    """
    current = read_params()
    with chdir(workspace):
        refuse_missing_files(settings)
        refuse_files_bound_for_git(settings, staged_too=True)
        with _opened() as repo:
            cache = repo.cache.local_cache_dir
    with Config(str(Path(".dvc").resolve())).edit("local") as config:
        config["cache"]["dir"] = os.path.relpath(cache)  # DVC writes only ASCII there

    if edits.differing_keys(current, settings):
        if edits.is_hand_edit(current, composed):
            edited = some_of(edits.differing_keys(current, composed))
            raise InputError(
                f"params.yaml differs from conf/ in {edited}, and a search starts from conf/. Keep"
                " those values with `tarazu promote workspace`, or drop them with `tarazu compose`."
            )
        write_text(paths.PARAMS, params_text(settings))
    edits.note_composed(composed)  # so that the `config` stage takes params.yaml at its word

    with _opened() as repo:
        stages = [stage for stage in repo.index.stages if isinstance(stage, PipelineStage)]
        made = [path_of(out) for stage in stages for out in local_files(stage.outs)]
        read = {path_of(dep) for stage in stages for dep in local_files(stage.deps)}
        read |= {path_of(out) for out in local_files(list(repo.index.outs))}
    raw = [path for path in sorted(read) if not any(_nested(path, out) for out in made)]
    copy_files(workspace, Path.cwd(), raw)


def update_inputs(stage: str) -> None:
    """Bring every stage above `stage` up to date, from the cache where that is current."""
    with _opened() as repo:
        graph = repo.index.graph
        above, waiting = set(), [each for each in graph if each.addressing == stage]
        if not waiting:
            raise InputError(f"{paths.PIPELINE} has no stage {stage}, whose inputs trials read.")
        while waiting:
            waiting = [new for each in waiting for new in graph[each] if new not in above]
            above.update(waiting)
        targets = sorted(each.addressing for each in above if isinstance(each, PipelineStage))
        repo.checkout(targets, force=True, allow_missing=True)
        repo.reproduce(targets)


def run_experiment(workspace: Path, name: str, overrides: Sequence[str]) -> Commit:
    """Run the whole pipeline as `dvc exp run` does, and hand the experiment to the workspace."""
    edits.note_composed(read_params())  # nothing in the copy is a hand edit
    with _opened() as repo:
        repo.experiments.run(params=list(overrides), name=name)
    (made,) = find_experiments(Path.cwd())
    ref = f"refs/exps/{made.baseline[:2]}/{made.baseline[2:]}/{name}"
    clone = git(Path(), "rev-parse", "--absolute-git-dir").decode().removesuffix("\n")
    quietly = "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"
    git(workspace, "fetch", *quietly, "--no-recurse-submodules", clone, f"+{ref}:{ref}")
    if commit_of(workspace, ref) != made.commit:
        raise InputError(f"git could not write {ref}. Run the same command again.")
    return Commit(workspace, name, made.commit)


def show_running_stages() -> None:
    """Of DVC's log, show faults and the stages that run. Its advice would be about the copy."""
    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(
        lambda r: r.levelno >= logging.ERROR or str(r.msg).startswith("Running stage")
    )
    handler.setFormatter(_OneLine())
    for package in ("dvc", "dvc_data", "dvc_objects"):
        logging.getLogger(package).handlers = [handler]


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return record.getMessage().removesuffix(":") or str(record.exc_info and record.exc_info[1])


@contextmanager
def _opened() -> Iterator[Any]:
    try:
        with Repo() as repo:
            yield repo
    except DvcException as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise InputError(f"DVC stopped: {error}{cause}") from error


def _nested(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)
