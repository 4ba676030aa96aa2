"""`dvc status` for a clone with no cache, from DVC's own stages, ignore rules and hashes.

A cached output is assumed to have the hash that dvc.lock or its .dvc file gives. The current folder
is the study's.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from dvc.dependency import ParamsDependency
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.stage import PipelineStage
from dvc_data.hashfile.build import build
from dvc_data.hashfile.hash_info import HashInfo
from dvc_data.hashfile.tree import Tree

from tarazu.errors import InputError, some_of
from tarazu.installed import installed_version
from tarazu.review.git import clones_ignore, ignored_files, rewritten_files
from tarazu.study import paths
from tarazu.study.libraries import recorded_versions
from tarazu.study.params import read_params

_MISSING, _EDITED = "missing", "edited"  # in place of a hash


@contextmanager
def open_repo() -> Iterator[Repo]:
    """The study as DVC reads it. DVC's errors become InputErrors."""
    try:
        with Repo() as repo:
            yield repo
    except DvcException as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise InputError(f"DVC stopped: {error}{cause}") from error


class Pipeline:
    """The stages in the workspace. Every path is relative to the study's folder."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.stages = [stage for stage in repo.index.stages if isinstance(stage, PipelineStage)]
        self.cached = {path_of(out): out for out in repo.index.outs if out.use_cache}
        self._hashes: dict[Path, str | None] = {}

    def raw_inputs(self) -> list[Path]:
        """The files and folders that a stage reads, and no stage writes."""
        made = [out for stage in self.stages for out in paths_of(stage.outs)]
        read = {dep for stage in self.stages for dep in paths_of(stage.deps)}
        return [path for path in sorted(read) if not overlaps(path, made)]

    def stale_stages(self) -> dict[str, list[str]]:
        """Each way in which the workspace differs from dvc.lock, with the stages affected."""
        reasons = defaultdict(list)
        for stage in self.stages:
            for reason in dict.fromkeys(self._differences(stage)):
                reasons[reason].append(stage.addressing)
        return dict(reasons)

    def lost_in_a_clone(self) -> list[str]:
        """A sentence for each file that DVC hashes and git would not deliver as it is."""
        items = (item for stage in self.stages for item in local_files(stage.deps + stage.outs))
        places = {path_of(item) for item in items if item.is_in_repo}
        hashed = {place: self._uncached_files(place) for place in sorted(places)}
        asked = [place for place, files in hashed.items() if files]
        ignored, lost = ignored_files(asked), set()
        for place in asked:
            # Private data is ignored whole, and a clone knows not to expect it.
            hidden = hashed[place] & ignored
            if hidden and not (hidden == hashed[place] and clones_ignore(place)):
                lost |= hidden
        rewritten = rewritten_files(asked) & set().union(*hashed.values())
        problems = {
            "git ignores {}. Commit, move or `dvc add` it, or list it in .dvcignore.": lost,
            "git changes the line ends of {}. Save it with LF, or mark it -text in"
            " .gitattributes.": rewritten,
        }
        return [
            problem.format(some_of(sorted(file.as_posix() for file in files)))
            for problem, files in problems.items()
            if files
        ]

    def outdated_outputs(self) -> list[str]:
        """Cached outputs that are here but are not dvc.lock's, as after a change of branch."""
        return [
            path.as_posix()
            for path, out in self.cached.items()
            if out.stage in self.stages and path.exists() and self._md5(path) != out.hash_info.value
        ]

    def _differences(self, stage: PipelineStage) -> Iterator[str]:
        entry = stage.dvcfile.lockfile_contents.get("stages", {}).get(stage.name)
        if not entry:
            yield "dvc.lock lacks a stage"
            return
        if stage.cmd_changed:
            yield "a command in dvc.yaml changed"
        deps = [] if stage.frozen else stage.deps
        for item in local_files(deps + stage.outs):
            path, locked = path_of(item), item.hash_info.value
            # DVC locks an absolute path inside the study as relative, and a clone lies elsewhere.
            for dep in entry.get("deps", []) if not locked and path.is_absolute() else []:
                if path.as_posix().endswith(f"/{dep['path']}"):
                    path, locked = Path(os.path.relpath(Path(stage.wdir, dep["path"]))), dep["md5"]
            if not locked:
                yield f"dvc.yaml now lists {path.as_posix()}"
            elif self._hash(path) not in (None, locked):
                yield self._reason(path)
        for dep in (dep for dep in deps if isinstance(dep, ParamsDependency)):
            for file, keys in dep.status().items():
                changed = keys if isinstance(keys, dict) else ["a setting"]
                yield from (f"{key} changed in {file}" for key in changed)

    def _reason(self, path: Path) -> str:
        if path == paths.INSTALLED_VERSION:
            return "another tarazu is installed"
        if path.parent == paths.CODE:
            return "code changed"
        return f"{path.as_posix()} {'is missing' if self._hash(path) == _MISSING else 'changed'}"

    def _hash(self, path: Path) -> str | None:
        """What a run would find at `path`, or None where there is no telling."""
        if path not in self._hashes:
            self._hashes[path] = self._compute_hash(path)
        return self._hashes[path]

    def _compute_hash(self, path: Path) -> str | None:
        if path == paths.INSTALLED_VERSION:
            return hashlib.md5(installed_version().encode()).hexdigest()
        if path.parent == paths.CODE:
            return hashlib.md5(self._fingerprints.get(path.name, "").encode()).hexdigest()
        if holder := next((place for place in (path, *path.parents) if place in self.cached), None):
            out = self.cached[holder]
            is_raw_data = out.stage not in self.stages and path.exists()
            if holder != path:
                return self._md5(path) if is_raw_data else None
            edited = is_raw_data and out.changed_checksum()
            return _EDITED if edited else out.hash_info.value
        if not path.exists():
            is_outside = path.is_absolute() or ".." in path.parts
            return None if is_outside or clones_ignore(path) else _MISSING
        inside = [place for place in self.cached if path in place.parents]
        return self._folder_hash(path, inside) if inside else self._md5(path)

    def _folder_hash(self, folder: Path, outs: list[Path]) -> str | None:
        """The hash of a folder that holds cached outputs, which need not be there."""
        files = {file: self._md5(file) for file in self._uncached_files(folder)}
        for place in outs:
            out, md5 = self.cached[place], self._hash(place)
            if md5 and not md5.endswith(".dir"):
                files[place] = md5
            elif md5 and (listing := out.get_obj()):
                files |= {place.joinpath(*key): info.value for key, _, info in listing}
            else:
                return None
        tree = Tree()
        for file, md5 in files.items():
            tree.add(file.relative_to(folder).parts, None, HashInfo("md5", md5))
        tree.digest()
        return tree.oid

    def _md5(self, path: Path) -> str:
        repo, place = self.repo, os.path.abspath(path)  # noqa: PTH100 (links stay as they are)
        built = build(repo.cache.local, place, repo.fs, "md5", ignore=repo.dvcignore, dry_run=True)
        return str(built[2].oid)

    def _uncached_files(self, path: Path) -> set[Path]:
        if not self.cached.keys().isdisjoint((path, *path.parents)) or not path.exists():
            return set()
        found = self.repo.dvcignore.find(self.repo.fs, str(path.absolute()))
        files = [Path(os.path.relpath(file)) for file in found] if path.is_dir() else [path]
        return {file for file in files if self.cached.keys().isdisjoint((file, *file.parents))}

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        """With the libraries of the last run, so that any environment gives the same answer."""
        from tarazu.study.code import fingerprints, stage_sources

        return fingerprints(stage_sources(read_params()), recorded_versions())


def local_files(items: list[Any]) -> list[Any]:
    """Those of a stage's dependencies and outputs that are files or folders on this machine."""
    files = (item for item in items if not isinstance(item, ParamsDependency))
    return [item for item in files if item.fs is not None and item.protocol == "local"]


def path_of(item: Any) -> Path:
    """Where a dependency or an output lies: relative, unless dvc.yaml gives it from the root."""
    absolute = Path(item.def_path).is_absolute()
    return Path(item.fs_path if absolute else os.path.relpath(item.fs_path))


def paths_of(items: list[Any]) -> list[Path]:
    """`path_of` each of the `local_files`."""
    return [path_of(item) for item in local_files(items)]


def overlaps(path: Path, others: list[Path]) -> bool:
    """Whether `path` is one of `others`, lies inside one, or holds one."""
    return any(path.is_relative_to(other) or other.is_relative_to(path) for other in others)


def conf_behind_params() -> list[str]:
    """The settings that params.yaml has from an experiment or a hand edit, and conf/ lacks."""
    if not (paths.CONF / "config.yaml").exists():
        return []
    from tarazu.study.config import edits
    from tarazu.study.config.compose import compose_conf

    current, composed = read_params(), compose_conf()
    return [] if edits.is_composed(current) else edits.differing_keys(current, composed)
