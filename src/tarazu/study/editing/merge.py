"""Three-way merges of a file: as it was handed out (base), as edited (ours) and as new (theirs)."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from tarazu.study.editing.outline import Entry, flow, outline
from tarazu.study.nested import ABSENT, Key, same

# Lists of names, where both sides' additions can stand together.
_SETS = ("defaults", "deps", "params", "outs", "metrics", "plots")


def merge_yaml(base: str, ours: str, theirs: str, name: str) -> tuple[str, list[str]]:
    """Merge key by key, comments included. Return the text, and a sentence for each conflict.

    In a conflict our value stays.
    """
    conflicts: list[str] = []
    old, mine, new = (outline(text, name) for text in (base, ours, theirs))
    return str(_merge(old, mine, new, (), conflicts)), [f"{name}: {text}" for text in conflicts]


def merge_lines(base: str, ours: str, theirs: str) -> str | None:
    """git's merge of three texts, or None if they conflict."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"ours": ours, "base": base, "theirs": theirs}.items():
            Path(folder, name).write_bytes(text.encode())
        command = ["git", "merge-file", "--stdout", "ours", "base", "theirs"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    return None if done.returncode else done.stdout.decode()


def union_merge(base: str, ours: str, theirs: str) -> str:
    """Merge lines that each stand alone, such as comments or the patterns of .gitignore."""
    if base in (ours, theirs):
        return theirs if ours == base else ours
    lines = _union(base.splitlines(), ours.splitlines(), theirs.splitlines())
    return "".join(f"{line}\n" for line in lines)


def _union(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    """Theirs, less what we removed, with each addition of ours after what it followed."""
    merged, place = [item for item in theirs if item in ours or item not in base], 0
    for item in ours:
        if item in merged:
            place = merged.index(item) + 1
        elif item not in base:
            merged.insert(place, item)
            place += 1
    return merged


def _merge(base: Entry, ours: Entry, theirs: Entry, key: Key, conflicts: list[str]) -> Entry:
    base, ours = base.at_indent(theirs.indent), ours.at_indent(theirs.indent)
    if not key or (ours.children and theirs.children and type(ours.value) is type(theirs.value)):
        base = base if base.children else _as_block(base)
        merged = replace(theirs, children=_merge_children(base, ours, theirs, key, conflicts))
    else:
        value = _merge_values(base.value, ours.value, theirs.value, key, conflicts)
        merged = replace(theirs if same(value, theirs.value) else ours)
        if not same(value, merged.value):
            merged.set((), value)
    merged.above = union_merge(base.above, ours.above, theirs.above)
    merged.below = union_merge(base.below, ours.below, theirs.below)
    merged.comment = (
        theirs.comment if ours.comment.strip() == base.comment.strip() else ours.comment
    )
    return merged


def _as_block(entry: Entry) -> Entry:
    """An entry whose collection was written on one line, with a child for each member."""
    if isinstance(entry.value, list):
        children = {str(item): Entry(value=item) for item in entry.value}
    elif isinstance(entry.value, dict):
        children = {str(name): Entry(value=inner) for name, inner in entry.value.items()}
    else:
        children = {}
    return replace(entry, children=children)


def _merge_children(
    base: Entry, ours: Entry, theirs: Entry, key: Key, conflicts: list[str]
) -> dict[str, Entry]:
    merged = {}
    for name in _union([], list(ours.children), list(theirs.children)):
        old, mine, new = (side.children.get(name) for side in (base, ours, theirs))
        old = old or Entry(value=ABSENT)
        if mine and new:
            merged[name] = _merge(old, mine, new, (*key, name), conflicts)
            continue
        values = (side.value if side else ABSENT for side in (old, mine, new))
        if _merge_values(*values, (*key, name), conflicts) is not ABSENT:  # type: ignore[call-arg]
            merged[name] = (mine or new or old).at_indent(theirs.child_indent)
        elif mine:  # the key has gone, but not what its owner wrote about it
            above = old.at_indent(mine.indent).above
            comment = (
                f"{mine.comment.strip()}\n" if mine.comment.strip() != old.comment.strip() else ""
            )
            merged[name] = Entry(above=union_merge(above, mine.above, "") + comment.lstrip())
    return merged


def _merge_values(base: Any, ours: Any, theirs: Any, key: Key, conflicts: list[str]) -> Any:
    if same(ours, base) or same(ours, theirs):
        return theirs
    if same(theirs, base):
        return ours
    if str(theirs).startswith("${oc.select:") and str(theirs).endswith(f",{base}}}"):
        return ours  # the new default falls back on the old one, which we had already replaced
    if isinstance(ours, dict) and isinstance(theirs, dict):
        base = base if isinstance(base, dict) else {}
        merged = {}
        for name in theirs | ours:
            old, mine, new = (side.get(name, ABSENT) for side in (base, ours, theirs))
            merged[name] = _merge_values(old, mine, new, (*key, str(name)), conflicts)
        return {name: value for name, value in merged.items() if value is not ABSENT}
    if key[-1] in _SETS and isinstance(ours, list) and isinstance(theirs, list):
        return _union(base if isinstance(base, list) else [], ours, theirs)
    if theirs is ABSENT:
        conflicts.append(f"you changed {'.'.join(key)}, which the new version no longer has.")
    elif ours is ABSENT:
        conflicts.append(f"you removed {'.'.join(key)}, which the new version changes.")
    else:
        conflicts.append(
            f"your {'.'.join(key)} is {flow(ours)}, and the new one is {flow(theirs)}."
        )
    return ours
