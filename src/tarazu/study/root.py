"""Finding the study that a command was run in."""

from pathlib import Path

from tarazu.runtime.errors import InputError


def study_root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "dvc.yaml").is_file():
            return folder
    raise InputError("This folder is not inside a study. Go to one, or make one: tarazu init DIR")
