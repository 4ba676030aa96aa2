"""A study's files at a commit, in an experiment or in the workspace. Reading changes nothing."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from tarazu.errors import InputError
from tarazu.files import read_json
from tarazu.review.experiments import State, find_experiments
from tarazu.review.git import commit_of, git, git_names, read_blobs
from tarazu.study import paths
from tarazu.study.params import Params, parse_yaml, settings_of

WORKSPACE = "workspace"
TUNED = "tarazu tune: the best of {trials} trials of {model}"  # the subject of its commit
_TUNED = re.compile(TUNED.format(trials=r"([1-9]\d*)", model="(.+)"))

_HOW_TO_LIST = "`git branch --all` and `dvc exp list --all-commits` list them."
_IN_A_SHALLOW_CLONE = (
    "This clone is shallow. Get the rest with"
    ' `git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*"`.'
)

# The runs of a sweep share most of their files.
_md5_of_blob: dict[str, str] = {}


class Revision(ABC):
    """Paths are relative to the study's folder, `root`, as dvc.yaml writes them."""

    def __init__(self, root: Path, name: str, commit: str | None) -> None:
        self.root, self.name, self.commit = root, name, commit

    @abstractmethod
    def read(self, path: str | PurePath) -> bytes | None:
        """A file's content, or None where there is no such file."""

    @abstractmethod
    def files(self, path: str) -> list[str]:
        """`[path]` for a file, or every file below a folder."""

    @abstractmethod
    def md5(self, files: Sequence[str]) -> list[str]:
        """The hash of each file's content."""

    @abstractmethod
    def is_in_git(self, path: str) -> bool:
        """Whether there is such a file, and git tracks it."""

    def yaml(self, path: str | PurePath) -> dict[str, Any]:
        return parse_yaml(self.read(path) or b"", f"{path} in {self.name}")

    @cached_property
    def params(self) -> Params:
        return self.yaml(paths.PARAMS)

    @property
    def settings(self) -> Params:
        return settings_of(self.params)

    @cached_property
    def lock(self) -> dict[str, Any]:
        """dvc.lock's entry for each stage."""
        return self.yaml(paths.LOCK).get("stages", {})

    def in_cache(self, path: Path) -> Path | None:
        """Where DVC's cache would hold this revision's version of an output, by dvc.lock."""
        outs = (out for stage in self.lock.values() for out in stage.get("outs", []))
        if not (out := next((o for o in outs if path.is_relative_to(o["path"])), None)):
            return None
        from dvc.config import Config

        folder = Config(str(self.root / ".dvc"))["cache"].get("dir") or self.root / ".dvc/cache"

        def place(md5: str) -> Path:
            return Path(folder, "files/md5", md5[:2], md5[2:])

        if not (out["md5"].endswith(".dir") and place(out["md5"]).exists()):
            return place(out["md5"])
        name, listing = path.relative_to(out["path"]).as_posix(), read_json(place(out["md5"]))
        return next((place(file["md5"]) for file in listing if file["relpath"] == name), None)

    @cached_property
    def search(self) -> tuple[str | None, int]:
        """The model that `tarazu tune` searched to make this commit, and its number of trials."""
        subject = git(self.root, "log", "-1", "--format=%s", self.commit) if self.commit else b""
        found = _TUNED.fullmatch(subject.decode(errors="replace").strip())
        return (found[2], int(found[1])) if found else (None, 1)


class Workspace(Revision):
    """The files as they are on disk."""

    def __init__(self, root: Path) -> None:
        super().__init__(root, WORKSPACE, None)

    def read(self, path: str | PurePath) -> bytes | None:
        file = self.root / path
        return file.read_bytes() if file.is_file() else None

    def files(self, path: str) -> list[str]:
        place = self.root / path
        if place.is_file():
            return [path]
        below = (file for file in place.rglob("*") if file.is_file())
        return [f"{path}/{file.relative_to(place).as_posix()}" for file in below]

    def md5(self, files: Sequence[str]) -> list[str]:
        digests = []
        for name in files:
            with (self.root / name).open("rb") as file:
                digests.append(hashlib.file_digest(file, "md5").hexdigest())
        return digests

    def is_in_git(self, path: str) -> bool:
        return path in self._tracked and (self.root / path).is_file()

    @cached_property
    def _tracked(self) -> set[str]:
        return set(git_names(self.root, "ls-files"))


class Commit(Revision):
    """The files of a git commit."""

    @cached_property
    def _blobs(self) -> dict[str, str]:
        listing = git_names(self.root, "ls-tree", "-r", str(self.commit))
        entries = (entry.split("\t", 1) for entry in listing)
        return {path: about.split()[2] for about, path in entries if " blob " in about}

    def read(self, path: str | PurePath) -> bytes | None:
        blob = self._blobs.get(PurePath(path).as_posix())
        return read_blobs(self.root, [blob])[0] if blob else None

    def files(self, path: str) -> list[str]:
        if path in self._blobs:
            return [path]
        return [file for file in self._blobs if file.startswith(f"{path}/")]

    def md5(self, files: Sequence[str]) -> list[str]:
        if new := [self._blobs[file] for file in files if self._blobs[file] not in _md5_of_blob]:
            for blob, content in zip(new, read_blobs(self.root, new), strict=True):
                _md5_of_blob[blob] = hashlib.md5(content).hexdigest()
        return [_md5_of_blob[self._blobs[file]] for file in files]

    def is_in_git(self, path: str) -> bool:
        return path in self._blobs


def experiments_from(baseline: Revision) -> dict[Revision, State]:
    """The experiments that started from `baseline`, and how far each has got."""
    own = (e for e in find_experiments(baseline.root) if e.baseline == baseline.commit)
    return {Commit(baseline.root, e.name, e.commit): e.state for e in own}


def resolve(root: Path, name: str) -> Revision:
    """What `name` means: the workspace, a git revision, or else a DVC experiment."""
    if name == WORKSPACE:
        return Workspace(root)
    if commit := commit_of(root, name):
        return Commit(root, commit[:7] if name == commit else name, commit)
    if name == "HEAD":
        raise InputError("This repository has no commit yet. Make one with `git commit`.")
    named, head = [e for e in find_experiments(root) if e.name == name], commit_of(root, "HEAD")
    named = [experiment for experiment in named if experiment.baseline == head] or named
    match [experiment.commit for experiment in named if experiment.state == "finished"]:
        case [commit]:
            return Commit(root, name, commit)
        case [] if not named and (commit := commit_of(root, f"origin/{name}")):
            return Commit(root, f"origin/{name}", commit)  # a clone has only its own branch
        case [] if not named:
            shallow = git(root, "rev-parse", "--is-shallow-repository").startswith(b"true")
            raise InputError(
                f"{name} is neither a git revision nor a DVC experiment. "
                + (_IN_A_SHALLOW_CLONE if shallow else _HOW_TO_LIST)
            )
        case [] if named[0].state == "queued":
            raise InputError(f"The experiment {name} has not run yet. Run `dvc queue start`.")
        case []:
            raise InputError(f"The experiment {name} failed. `dvc queue logs {name}` says why.")
        case commits:
            raise InputError(
                f"Several experiments are named {name}. Give the commit of one:"
                f" {', '.join(commit[:7] for commit in commits)}."
            )
