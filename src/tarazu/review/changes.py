"""What differs between two revisions: settings, raw data and code."""

from typing import Any

from tarazu.review.pipeline import contains
from tarazu.review.revisions import Revision
from tarazu.study import paths

# Inputs that follow from the others, or that the settings already describe.
_DERIVED = (
    paths.CONF,
    paths.PARAMS,
    paths.NO_FILE,
    paths.INTERIM,
    paths.MODELS,
    paths.PAGE.parent,
)


def differences(before: Any, after: Any, key: str = "") -> dict[str, tuple[Any, Any]]:
    """Both values at each dotted key that differs. A whole section that is new is one key."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return {} if before == after else {key: (before, after)}
    found: dict[str, tuple[Any, Any]] = {}
    for name in before | after:
        found |= differences(before.get(name), after.get(name), f"{key}.{name}" if key else name)
    return found


def changed_inputs(base: Revision, head: Revision) -> tuple[list[str], list[str]]:
    """The raw data, then the code, whose hashes differ between the two dvc.lock files."""
    before, after = _input_hashes(base), _input_hashes(head)
    changed = sorted(path for path in before | after if before.get(path) != after.get(path))
    code = [path for path in changed if contains("src", path)]
    data = [
        path
        for path in changed
        if path not in code and not any(contains(place.as_posix(), path) for place in _DERIVED)
    ]
    # Code that only one side reads came or went with a setting, and was not edited.
    code = [path for path in code if path in before and path in after]
    if paths.INSTALLED_VERSION.as_posix() in changed:
        code.append("the installed tarazu")
    return data, code


def _input_hashes(revision: Revision) -> dict[str, str | None]:
    downloads = paths.DOWNLOADS.as_posix()  # the corpus in it is a dependency of its own
    deps = (dep for entry in revision.lock.values() for dep in entry.get("deps", []))
    return {dep["path"]: dep.get("md5") for dep in deps if dep["path"] != downloads}
