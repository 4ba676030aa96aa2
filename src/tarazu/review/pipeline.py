"""The stages that dvc.yaml declares at a revision, with `foreach` and `${...}` expanded."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from tarazu.errors import InputError
from tarazu.review.revisions import Revision
from tarazu.study import paths

_REFERENCE = re.compile(r"(?<!\\)\$\{\s*(.*?)\s*\}")


@dataclass(frozen=True)
class Stage:
    name: str
    folder: str  # `wdir`, which the paths in the stage's dvc.lock entry start from
    cmd: str | list[str]
    deps: list[str]
    params: dict[str, list[str] | None]  # the keys read from each file; None for all of them
    outs: dict[str, bool]  # whether each lives in DVC's cache
    frozen: bool

    def locate(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path))


def declared_stages(revision: Revision) -> list[Stage]:
    pipeline, context = revision.yaml("dvc.yaml"), revision.params
    for entry in pipeline.get("vars", []):
        context = context | (
            revision.yaml(entry.split(":")[0]) if isinstance(entry, str) else entry
        )
    try:
        return [
            _stage(name, _expand(body, context | loop))
            for family, definition in pipeline.get("stages", {}).items()
            for name, body, loop in _members(family, definition, context)
        ]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"dvc.yaml in {revision.name} does not fit {paths.PARAMS} ({error!r}). `dvc status`"
            " says more."
        ) from error


def look_up(values: Any, key: str) -> Any:
    """The value at a key such as `a.b[0]`."""
    for part in re.findall(r"[^.\[\]]+", key):
        values = values[int(part) if isinstance(values, list) else part]
    return values


def value_at(values: Any, key: str, default: Any) -> Any:
    try:
        return look_up(values, key)
    except (LookupError, TypeError, ValueError):
        return default


def contains(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return f"{path}/".startswith(f"{folder}/")


def _members(
    family: str, definition: dict[str, Any], context: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each stage that a definition stands for: its name, its body and its loop's variables."""
    if "foreach" in definition:
        items = _expand(definition["foreach"], context)
        if isinstance(items, list):
            by_place = any(isinstance(item, dict | list) for item in items)
            items = {place if by_place else _text(item): item for place, item in enumerate(items)}
        for key, item in items.items():
            yield f"{family}@{key}", definition["do"], {"key": key, "item": item}
    elif "matrix" in definition:
        axes = _expand(definition["matrix"], context)
        for choice in product(*map(enumerate, axes.values())):
            key = "-".join(
                f"{axis}{place}" if isinstance(value, dict | list) else _text(value)
                for axis, (place, value) in zip(axes, choice, strict=True)
            )
            item = {axis: value for axis, (_, value) in zip(axes, choice, strict=True)}
            yield f"{family}@{key}", definition, {"key": key, "item": item}
    else:
        yield family, definition, {}


def _expand(value: Any, context: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {_expand(key, context): _expand(inner, context) for key, inner in value.items()}
    if isinstance(value, list):
        return [_expand(inner, context) for inner in value]
    if not isinstance(value, str):
        return value
    if (found := _REFERENCE.match(value)) and found.end() == len(value):
        return look_up(context, found[1])
    text = _REFERENCE.sub(lambda found: _text(look_up(context, found[1])), value)
    return text.replace("\\${", "${")


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _stage(name: str, body: dict[str, Any]) -> Stage:
    folder = body.get("wdir", ".")
    params: dict[str, list[str] | None] = {}
    for entry in body.get("params", []):
        for file, keys in (
            {str(paths.PARAMS): [entry]} if isinstance(entry, str) else entry
        ).items():
            earlier = params.get(file, [])
            params[file] = earlier + keys if keys and earlier is not None else None
    outs = {}
    for entry in (out for kind in ("outs", "metrics", "plots") for out in body.get(kind, [])):
        for path, options in ({entry: None} if isinstance(entry, str) else entry).items():
            outs[posixpath.normpath(posixpath.join(folder, path))] = (options or {}).get(
                "cache", True
            )
    deps = [posixpath.normpath(posixpath.join(folder, path)) for path in body.get("deps", [])]
    return Stage(name, folder, body["cmd"], deps, params, outs, body.get("frozen", False))
