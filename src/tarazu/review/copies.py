"""Copying a study's files into a scratch folder, with no import of DVC."""

import os
import shutil
from pathlib import Path

from tarazu.review.git import git_names


def files_for_git(root: Path) -> list[Path]:
    """What `git add --all` would leave git holding, below `root` and relative to it."""
    return list(
        map(Path, git_names(root, "ls-files", "--cached", "--others", "--exclude-standard"))
    )


def copy_files(root: Path, copy: Path, names: list[Path]) -> None:
    """Give `copy` those files and folders of `root` that it lacks. Absolute paths need none."""
    for name in (name for name in names if not name.is_absolute()):
        source, target = root / name, Path(os.path.normpath(copy / name))
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True, copy_function=_copy_file)
        elif source.is_file():
            _copy_file(source, target)


def _copy_file(source: str | Path, target: str | Path) -> None:
    if not Path(target).exists():  # it may be read-only, as DVC leaves linked data
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
