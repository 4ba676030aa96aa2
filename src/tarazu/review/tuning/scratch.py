"""Starting a search in a scratch copy of the study.

The copy is a git clone with the workspace's uncommitted edits. Stages and the experiment run there,
so nothing can overwrite the user's files, and an edit during a search reaches no trial. The search
is a process of its own, so that it runs the copy's code, as the stages do.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tarazu.errors import InputError
from tarazu.review.copies import copy_files, files_for_git, scratch_environment
from tarazu.review.git import commit_of, git
from tarazu.study import paths

FOLDER = Path(".dvc/tmp/tune")
INTERRUPTED = 130
_LOCAL_FILES = [Path(".dvc/config.local"), paths.PARAMS_NOTES]


@dataclass(frozen=True)
class Request:
    """The options of `tarazu tune`, and the folder of the user's own study."""

    workspace: str
    overrides: list[str]
    trials: int
    metric: str | None
    classifier: str | None
    seed: int | None
    name: str | None
    as_json: bool


def start(request: Request) -> int:
    """Run the search to its end, and return its exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    root = Path(request.workspace)
    # Inside a git hook, these would point the copy's commands at the real repository.
    for name in _git_line(root, "rev-parse", "--local-env-vars").split():
        if not name.startswith("GIT_CONFIG"):
            os.environ.pop(name, None)
    with _scratch_folder(root / FOLDER) as scratch:
        copy = _clone(root, scratch)
        command = [sys.executable, "-P", "-m", __package__, json.dumps(asdict(request))]
        # The search ends when its standard input closes, as it does even if this process is killed.
        options = {"cwd": copy, "env": _environment(copy, scratch), "stdin": subprocess.PIPE}
        with subprocess.Popen(command, **options) as search:  # type: ignore[call-overload]
            try:
                status = search.wait()
            except KeyboardInterrupt:
                search.kill()
                search.wait()
                status = INTERRUPTED
    if status == INTERRUPTED or status < 0:
        cause = "Interrupted" if status > 0 else f"The search died of signal {-status}"
        print(f"{cause}. Finished trials are kept: the same command resumes.", file=sys.stderr)
    return status if status >= 0 else 128 - status


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder that is locked while in use. Those that killed searches left are removed."""
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / "lock"):
        for old in parent.glob("copy-*"):
            with suppress(Timeout):
                with FileLock(old / "lock", blocking=False):
                    pass
                shutil.rmtree(old, ignore_errors=True)
        folder = Path(tempfile.mkdtemp(prefix="copy-", dir=parent))
        (lock := FileLock(folder / "lock")).acquire()
    try:
        yield folder
    finally:
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)


def _clone(root: Path, scratch: Path) -> Path:
    """Clone the repository into `scratch`, at the same depth so that ../ stays inside it."""
    if not (head := commit_of(root, "HEAD")):
        raise InputError("An experiment starts from a commit. Make one: git add --all; git commit")
    top = Path(_git_line(root, "rev-parse", "--show-toplevel")).resolve()
    clone, copy = (Path(scratch, *path.parts[1:]) for path in (top, root.resolve()))
    git(root, "clone", "--quiet", "--shared", "--no-checkout", "--template=", str(top), str(clone))
    git(clone, "update-ref", "--no-deref", "HEAD", head)
    git(clone, "read-tree", head)
    for key in ("user.name", "user.email", "core.fileMode"):
        if value := _git_line(root, "config", key):
            git(clone, "config", key, value)
    if (exclude := root / _git_line(root, "rev-parse", "--git-path", "info/exclude")).exists():
        (clone / ".git/info").mkdir(exist_ok=True)
        shutil.copy(exclude, clone / ".git/info/exclude")
    _copy_working_tree(top, clone)
    bytecode = [path.relative_to(root) for path in (root / paths.SOURCE).rglob("__pycache__")]
    copy_files(root, copy, [*_LOCAL_FILES, *bytecode])
    return copy


def _copy_working_tree(top: Path, clone: Path) -> None:
    """Links stay links: in place of one to a corpus, the experiment would commit the articles."""
    names = [name for name in dict.fromkeys(files_for_git(top)) if os.path.lexists(top / name)]
    for name in names:
        source, target = top / name, clone / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir() and not source.is_symlink():  # a repository inside this one
            ignore = shutil.ignore_patterns(".git")
            shutil.copytree(source, target, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        else:
            shutil.copy2(source, target, follow_symlinks=False)  # its time keeps bytecode valid
    dangling = [name for name in names if not (clone / name).exists()]
    copy_files(top, clone, [name.parent / (top / name).readlink() for name in dangling])


def _git_line(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments)).removesuffix("\n")


def _environment(copy: Path, scratch: Path) -> dict[str, str]:
    source = [str(copy / paths.SOURCE), *filter(None, [os.environ.get("PYTHONPATH")])]
    python = {"PYTHONPATH": os.pathsep.join(source), "PYTHONIOENCODING": "utf-8:backslashreplace"}
    return os.environ | scratch_environment(scratch / ".dvc-site") | python
