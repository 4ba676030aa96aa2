"""A quick warning that a revision's reports are stale, from its dvc.lock and files alone.

`tarazu check` asks DVC, which takes too long for every run of a sweep and reads only a workspace.
"""

import hashlib
import json
import posixpath
from collections.abc import Iterator

from pathspec import GitIgnoreSpec

from tarazu.errors import InputError, some_of
from tarazu.installed import installed_version
from tarazu.review.changes import contains
from tarazu.review.revisions import Revision, Workspace
from tarazu.study import paths
from tarazu.study.nested import ABSENT, value_at

_CODE = paths.CODE.as_posix()


def stale_warning(revision: Revision) -> str | None:
    """A sentence that says why the reports are stale, or None if they seem up to date."""
    try:
        reasons = list(dict.fromkeys(_differences(revision)))
    except InputError as error:
        return f"The reports of {revision.name} may be stale: {error}"
    if not reasons:
        return None
    return (
        f"The reports of {revision.name} are stale against dvc.lock:"
        f" {some_of(reasons, separator='; ')}. Renew them with dvc repro"
        + (", and commit." if revision.commit else ".")
    )


def _differences(revision: Revision) -> Iterator[str]:
    declared = revision.yaml(paths.PIPELINE).get("stages") or {}
    for name, stage in declared.items():
        if "cmd" in stage and "matrix" not in stage and name not in revision.lock:
            yield f"dvc.lock lacks {name}"
    deps: list[tuple[str, str]] = []
    outs: dict[str, str] = {}
    for name, entry in revision.lock.items():
        stage = declared.get(name.partition("@")[0], {"frozen": True})
        stage = stage.get("do", stage)
        if stage.get("frozen"):
            continue
        if "${" not in str(stage.get("cmd")) and stage.get("cmd") != entry.get("cmd"):
            yield "a command in dvc.yaml changed"
        for key, value in entry.get("params", {}).get(str(paths.PARAMS), {}).items():
            if "wdir" not in stage and value_at(revision.params, key) not in (value, ABSENT):
                yield f"{key} changed in {paths.PARAMS}"
        for kind in ("deps", "outs"):
            for item in entry.get(kind, []):
                path = posixpath.normpath(posixpath.join(stage.get("wdir", ""), item["path"]))
                if kind == "deps":
                    deps.append((path, item.get("md5")))
                else:
                    outs[path] = item.get("md5")
    made = outs | _code_files(revision, outs)
    found = {path: _hash(revision, path, made) for path, _ in deps}
    for path, md5 in deps:
        if found[path] not in (None, md5):
            yield "code changed" if contains(_CODE, path) else f"{path} changed"
    reports = [path for path in outs if revision.is_in_git(path)]
    for path, md5 in zip(reports, revision.md5(reports), strict=True):
        if md5 != outs[path]:
            yield f"{path} changed"
    ran_with = None if revision.commit else outs.get(paths.INSTALLED_VERSION.as_posix())
    if ran_with and ran_with != hashlib.md5(installed_version().encode()).hexdigest():
        yield "another tarazu is installed"


def _hash(revision: Revision, path: str, made: dict[str, str]) -> str | None:
    """DVC's hash of a dependency, or None where there is no telling."""
    if path in made or any(contains(path, out) or contains(out, path) for out in made):
        return made.get(path)
    files = revision.files(path)
    if files == [path]:
        return revision.md5(files)[0]
    if not files:
        return next((out.get("md5") for out in revision.yaml(f"{path}.dvc").get("outs", [])), None)
    if path.startswith(("/", "../")) or any(file.endswith(".dvc") for file in files):
        return None
    patterns = [".git", *(revision.read(".dvcignore") or b"").decode().splitlines()]
    ignored = GitIgnoreSpec.from_lines(patterns)
    files = [file for file in files if not ignored.match_file(file)]
    return _folder_hash(path, dict(zip(files, revision.md5(files), strict=True)))


def _code_files(revision: Revision, outs: dict[str, str]) -> dict[str, str]:
    """Each stage's code file, if the workspace has the very folder that `config` wrote."""
    here = Workspace(revision.root)
    files = here.files(_CODE)
    hashes = dict(zip(files, here.md5(files), strict=True))
    return hashes if _folder_hash(_CODE, hashes) == outs.get(_CODE) else {}


def _folder_hash(folder: str, files: dict[str, str]) -> str:
    listing = [{"md5": files[file], "relpath": file[len(folder) + 1 :]} for file in sorted(files)]
    return hashlib.md5(json.dumps(listing).encode()).hexdigest() + ".dir"
