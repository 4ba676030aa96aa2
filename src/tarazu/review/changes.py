"""What differs between the inputs of two revisions: raw data, code and libraries."""

from pathlib import Path

from tarazu.review.revisions import Revision
from tarazu.study import paths
from tarazu.study.libraries import version_changes

_CODE = paths.CODE.as_posix()
# Inputs that follow from the others, or that the settings already describe.
_DERIVED = (
    paths.CONF,
    paths.PARAMS,
    *paths.REQUIREMENTS,
    paths.NO_FILE,
    Path("data/config.checked"),  # in a study of version 1
    paths.INTERIM,
    paths.MODELS,
    paths.PAGE.parent,
)


def contains(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return f"{path}/".startswith(f"{folder}/")


def changed_inputs(base: Revision, head: Revision) -> tuple[list[str], list[str]]:
    """The raw data, then the code and libraries, that differ between two runs, by dvc.lock.

    No code is listed where no stage's code changed, as after an edit to a comment.
    """
    before, after = _input_hashes(base), _input_hashes(head)
    changed = sorted(path for path in before | after if before.get(path) != after.get(path))
    places = [place.as_posix() for place in (*_DERIVED, paths.SOURCE)]
    data = [path for path in changed if not any(contains(place, path) for place in places)]
    # Code that only one side reads came or went with a setting, and was not edited.
    edited = [path for path in changed if path in before and path in after]
    code = [path for path in edited if path.startswith(f"{paths.SOURCE}/")]
    fingerprints = [path for path in before if path in after and contains(_CODE, path)]
    if set(fingerprints) & set(edited) or (before and after and not fingerprints):
        old, new = _source_hashes(base), _source_hashes(head)
        code = sorted({*code, *(path for path in old | new if old.get(path) != new.get(path))})
        if paths.INSTALLED_VERSION.as_posix() in changed:
            code.append("the installed tarazu")
        code += version_changes(base.yaml(paths.LIBRARIES), head.yaml(paths.LIBRARIES))
    return data, code


def same_inputs(first: Revision, second: Revision) -> bool:
    """Whether two runs read the same raw data and code, as repeats of one setting do."""
    data, code = changed_inputs(first, second)
    made = {out["path"] for stage in first.lock.values() for out in stage.get("outs", [])}
    return not code and set(data) <= made


def _source_hashes(revision: Revision) -> dict[str, str]:
    files = [file for file in revision.files(str(paths.SOURCE)) if "__pycache__" not in file]
    return dict(zip(files, revision.md5(files), strict=True))


def _input_hashes(revision: Revision) -> dict[str, str | None]:
    downloads = paths.DOWNLOADS.as_posix()  # the corpus in it is a dependency of its own
    deps = (dep for entry in revision.lock.values() for dep in entry.get("deps", []))
    return {dep["path"]: dep.get("md5") for dep in deps if dep["path"] != downloads}
