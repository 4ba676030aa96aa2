"""Copying a study's files into a scratch folder, with no import of DVC."""

import os
import shutil
import sys
from pathlib import Path

from tarazu.review.git import git_names


def files_for_git(root: Path) -> list[Path]:
    """What `git add --all` would leave git holding, below `root` and relative to it."""
    names = git_names(root, "ls-files", "--cached", "--others", "--exclude-standard")
    return list(map(Path, names))


def copy_files(root: Path, copy: Path, names: list[Path]) -> None:
    """Give `copy` those files and folders of `root` that it lacks. Absolute paths need none."""
    for name in (name for name in names if not name.is_absolute()):
        source, target = root / name, Path(os.path.normpath(copy / name))
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True, copy_function=_copy_file)
        elif source.is_file():
            _copy_file(source, target)


def scratch_environment(site_cache: Path) -> dict[str, str]:
    """Variables under which a copy's stages find this Python, and DVC leaves no trace of it."""
    programs = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return {"PATH": programs, "DVC_SITE_CACHE_DIR": str(site_cache)}


def _copy_file(source: str | Path, target: str | Path) -> None:
    if not Path(target).exists():  # it may be read-only, as DVC leaves linked data
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
