"""Whether dvc.lock, and so the reports, still describe a revision's code, settings and data."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import md5
from typing import Any

from tarazu.errors import InputError, some_of
from tarazu.installed import installed_version
from tarazu.review.hashes import MISSING, Hashes
from tarazu.review.pipeline import Stage, declared_stages, value_at
from tarazu.review.revisions import Revision
from tarazu.study import paths


def stale_stages(revision: Revision) -> dict[str, list[str]]:
    """Each way in which `revision` differs from its dvc.lock, with the stages that it affects."""
    stages = declared_stages(revision)
    locked_outs = {
        path: digest
        for stage in stages
        for path, digest in _locked(stage, revision.lock.get(stage.name, {}), "outs").items()
    }
    cached = (out for stage in stages for out, in_cache in stage.outs.items() if in_cache)
    hashes = Hashes(revision, {out: locked_outs.get(out) for out in cached})
    reasons = defaultdict(list)
    for stage in stages:
        for reason in _differences(stage, revision, hashes):
            reasons[reason].append(stage.name)
    for orphan in sorted(revision.lock.keys() - {stage.name for stage in stages}):
        reasons["dvc.lock holds a stage that dvc.yaml lacks"].append(orphan)
    # Only the workspace answers to what is installed now.
    ran_with = locked_outs.get(paths.INSTALLED_VERSION.as_posix())
    if (
        ran_with
        and not revision.commit
        and ran_with != md5(installed_version().encode()).hexdigest()
    ):
        reasons["another tarazu is installed"].append("version")
    return dict(reasons)


def stale_warning(revision: Revision) -> str | None:
    """One sentence for a view that goes on regardless."""
    try:
        reasons = list(stale_stages(revision))
    except InputError as error:
        return f"The reports of {revision.name} may be stale: {error}"
    if not reasons:
        return None
    return (
        f"The reports of {revision.name} are stale against dvc.lock:"
        f" {some_of(reasons, separator='; ')}. Renew them with dvc repro"
        + (", and commit." if revision.commit else ".")
    )


def _differences(stage: Stage, revision: Revision, hashes: Hashes) -> Iterator[str]:
    if (entry := revision.lock.get(stage.name)) is None:
        yield "dvc.lock lacks a stage"
        return
    if entry.get("cmd") != stage.cmd:
        yield "a command in dvc.yaml changed"
    yield from _file_differences(list(stage.outs), _locked(stage, entry, "outs"), hashes)
    if not stage.frozen:
        yield from _file_differences(stage.deps, _locked(stage, entry, "deps"), hashes)
        yield from _param_differences(stage, entry.get("params", {}), revision)


def _file_differences(
    declared: list[str], locked: dict[str, str | None], hashes: Hashes
) -> Iterator[str]:
    for path in dict.fromkeys([*declared, *locked]):
        if path not in locked or path not in declared:
            yield f"dvc.yaml {'now' if path in declared else 'no longer'} lists {path}"
        elif hashes.of(path) not in (None, locked[path]):
            yield f"{path} {'is missing' if hashes.of(path) == MISSING else 'changed'}"


def _param_differences(stage: Stage, locked: dict[str, Any], revision: Revision) -> Iterator[str]:
    for file in dict.fromkeys([*stage.params, *locked]):
        path = stage.locate(file)
        values = revision.params if path == str(paths.PARAMS) else revision.yaml(path)
        keys, recorded = stage.params.get(file, []), locked.get(file, {})
        current = values if keys is None else {key: value_at(values, key, MISSING) for key in keys}
        for key in dict.fromkeys([*current, *recorded]):
            if key not in current or key not in recorded or current[key] != recorded[key]:
                yield f"{path} changed" if key.startswith("_") else f"{key} changed in {path}"


def _locked(stage: Stage, entry: dict[str, Any], kind: str) -> dict[str, str | None]:
    return {stage.locate(item["path"]): item.get("md5") for item in entry.get(kind, [])}
