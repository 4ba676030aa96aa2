"""DVC's part in a search. The current folder is the scratch copy, which shares the DVC cache."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from dvc.config import Config
from dvc.repo import Repo, lock_repo
from dvc.stage import Stage

from tarazu.errors import InputError, some_of
from tarazu.files import write_text
from tarazu.review.copies import copy_files
from tarazu.review.git import commit_of, git, git_names
from tarazu.review.revisions import Commit
from tarazu.review.status import Pipeline, local_files, open_repo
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
        with Repo() as repo:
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

    with _locked_repo() as repo:
        pipeline = Pipeline(repo)
        added = [path for path, out in pipeline.cached.items() if out.stage not in pipeline.stages]
        copy_files(workspace, Path.cwd(), [*pipeline.raw_inputs(), *added])
        # An edit to raw data is kept, as `dvc exp run` keeps it. The checkout would undo it.
        repo.commit(force=True, allow_missing=True, data_only=True, relink=False)
        repo.checkout(force=True, allow_missing=True)


def update_inputs(stage: str) -> None:
    """Bring every stage above `stage` up to date."""
    with _locked_repo() as repo:
        _reproduce(repo, above=stage)


def run_experiment(
    workspace: Path, name: str, subject: str, settings: Params, composed: Params
) -> Commit:
    """Run the whole pipeline with `settings`, and hand the workspace the result as an experiment.

    An experiment is a commit, with this `subject`, under refs/exps. `dvc exp run` makes the same
    one, but spends seconds on stashing and restoring a workspace that is thrown away.
    """
    write_text(paths.PARAMS, params_text(settings))
    edits.note_composed(composed)
    baseline = str(commit_of(Path(), "HEAD"))
    with _locked_repo() as repo:
        stages = repo.index.stages
        _reproduce(repo)
        _stage_for_git(stages)
        repo.scm.commit(subject, no_verify=True)
    ref = f"refs/exps/{baseline[:2]}/{baseline[2:]}/{name}"
    clone = git(Path(), "rev-parse", "--absolute-git-dir").decode().removesuffix("\n")
    quietly = "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"
    git(workspace, "fetch", *quietly, "--no-recurse-submodules", clone, f"+HEAD:{ref}")
    if (commit := commit_of(workspace, ref)) != commit_of(Path(), "HEAD"):
        raise InputError(f"git could not write {ref}. Run the same command again.")
    return Commit(workspace, name, str(commit))


def _reproduce(repo: Repo, above: str | None = None) -> None:
    """`dvc repro` of every stage, or of those above one. dvc.lock is slow to write: do it once."""

    def run(stage: Stage, **options: Any) -> Stage | None:
        return None if stage.addressing == above else stage.reproduce(**options)

    ran = repo.reproduce(above, repro_fn=run)
    for path in {stage.path for stage in ran}:
        stages = [stage for stage in ran if stage.path == path]
        stages[0].dvcfile.dump_stages(stages, update_pipeline=False)


def _stage_for_git(stages: list[Stage]) -> None:
    """Every edit, and of the untracked files only the stages' own: the rest may be private."""
    items = (item for stage in stages for item in local_files(stage.deps + stage.outs))
    places = {item.fs_path for item in items if item.is_in_repo}
    places |= {str(paths.LOCK), *(stage.path for stage in stages)}
    new = git_names(Path(), "ls-files", "--others", "--exclude-standard", "--", *places)
    feed = os.fsencode("\0".join([*new, ""]))
    git(Path(), "update-index", "--add", "-z", "--stdin", feed=feed)
    git(Path(), "add", "--update")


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
def _locked_repo() -> Iterator[Repo]:
    with open_repo() as repo, lock_repo(repo):  # each new lock would parse dvc.yaml again
        yield repo
