"""The user's files that settings name: they must be there, and must not end up in git."""

import json
import os
import subprocess
from pathlib import Path

from tarazu.errors import InputError
from tarazu.study import paths
from tarazu.study.params import Params, encoder_folder, section

# `tarazu check --rerun` lists here the files whose stages it leaves out, as JSON.
KNOWN_ABSENT = "TARAZU_KNOWN_ABSENT"


def refuse_missing_files(settings: Params) -> None:
    """Raise an InputError, with the way out, if a file that `settings` name is not there."""
    named = {
        "table.path": settings["table"].get("path"),
        "corpus.path": None if settings["corpus"]["download"] else settings["corpus"]["path"],
        "corpus.corrections": settings["corpus"]["corrections"],
        "preprocess.stop_words_file": settings["preprocess"]["stop_words_file"],
    } | {f"features.{name}.source": entry["source"] for name, entry in settings["features"].items()}
    excused = set(map(Path, json.loads(os.environ.get(KNOWN_ABSENT, "[]"))))
    for key, path in named.items():
        if not path or Path(path).exists() or Path(path).is_relative_to(paths.INTERIM):
            continue
        if Path(os.path.normpath(path)) in excused:
            continue
        if Path(f"{path}.dvc").exists():
            way_out = "Fetch it with `dvc pull`."
        elif path.startswith("~"):
            way_out = "DVC does not expand ~, so write the path in full."
        elif ".dvc" in Path.cwd().parts:
            way_out = (
                "A queued or --temp experiment runs in a copy that holds only what git and DVC"
                " track: `dvc add` the file, or give its absolute path."
            )
        else:
            way_out = "A relative path starts from the folder that holds dvc.yaml."
        raise InputError(f"{key}: {path} does not exist. {way_out}")


def refuse_files_bound_for_git(settings: Params, staged_too: bool = False) -> None:
    """`dvc exp run` commits each dependency that git does not ignore to the experiment's ref."""
    features = section(settings, "features")
    named = {f"{group}.path": section(settings, group).get("path") for group in ("corpus", "table")}
    named |= {f"features.{name}.name": encoder_folder(section(features, name)) for name in features}
    for key, path in named.items():
        if not isinstance(path, str) or not Path(path).exists():
            continue
        if _git_lists(path, "ls-files", "--others", "--exclude-standard"):
            raise InputError(
                f"{key}: git does not ignore {path}, so an experiment would commit it."
                " Track it with `dvc add`, or move it into data/raw."
            )
        if staged_too and _git_lists(path, "diff", "--cached", "--name-only", "--diff-filter=A"):
            raise InputError(
                f"{key}: {path} is staged in git, so an experiment would commit it. Take it"
                " out with `git rm -r --cached`, and track it with `dvc add`."
            )
    _refuse_quoting_corrections(section(settings, "corpus").get("corrections"))


def _refuse_quoting_corrections(path: object) -> None:
    """Ids and labels belong in git. A copy of wrong_labels.csv also quotes its articles."""
    if not isinstance(path, str):
        return
    if Path(path).resolve() == paths.WRONG_LABELS.resolve():
        raise InputError(
            f"corpus.corrections: every run writes {path} anew, so your choices would be lost."
            " Save it as data/raw/corrections.csv, and name that."
        )
    if not Path(path).exists() or not _git_lists(path, "ls-files", "-co", "--exclude-standard"):
        return
    from tarazu.corpus.corrections import quoting_columns

    if quoting := quoting_columns(path):
        raise InputError(
            f"corpus.corrections: {path} quotes the corpus in {', '.join(quoting)}, and git would"
            " commit it. Delete those columns, or move it into data/raw and `dvc add` it."
        )


def _git_lists(path: str, *command: str) -> bool:
    """Outside the repository git fails and lists nothing, which is the right answer."""
    arguments = ["git", "--literal-pathspecs", *command, "--", path]
    return bool(subprocess.run(arguments, capture_output=True).stdout)
