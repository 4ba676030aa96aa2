"""Each row's class: read from a column or the folders, then renamed, merged or dropped."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tarazu.corpus.columns import Columns
from tarazu.corpus.labels import (
    Label,
    at_level,
    class_key,
    class_names,
    section_level,
    split_paths,
    typed_label,
)
from tarazu.corpus.names import BREADCRUMB_NAMES, Setting, last_key
from tarazu.corpus.records import cell_text, listing
from tarazu.errors import InputError, naming


def read_labels(
    columns: Columns,
    name: str | None,
    level: int | None,
    setting: Setting,
    usual_level: int | None = None,
) -> tuple[list[str], int | None]:
    """Every row's label as typed, from the column `name` or else folders, and its level if any.

    Without `level`, `usual_level` holds where the labels are paths that reach it.
    """
    if level is not None and (not isinstance(level, int) or level == 0):
        raise InputError(f"{setting('label_level')} counts from 1, or from -1 for the last level.")
    source = columns.source
    folders = [path for batch in columns.batches for path in batch.folders]
    typed: Sequence[Label] = list(map(typed_label, columns.cells(name))) if name else folders
    if not name and not any(typed):
        if folders and columns.names == ["text"]:
            raise InputError(
                f"{source}: its files have no labels. Put them in one folder for each class."
            )
        raise columns.missing("no column is plainly the label", setting("label"))
    counts = Counter(typed)
    holds_paths = bool(level or usual_level) or not name or last_key(name) in BREADCRUMB_NAMES
    if not holds_paths and (several := next((t for t in counts if isinstance(t, tuple)), None)):
        raise InputError(
            f"{source}, row {columns.rows[typed.index(several)]}: has several labels"
            f" ({listing(several, most=5)}). Choose one by its position with"
            f" {setting('label_level')}, or by a dotted name in {setting('label')}."
        )
    paths = split_paths(counts, holds_paths)
    depth = max(map(len, paths.values()))
    if level is None and usual_level and abs(usual_level) <= depth:
        level = usual_level
    elif level is None:
        with naming(source):
            level = section_level(paths, counts, setting("label_level"))
    elif abs(level) > depth > 0:
        raise InputError(
            f"{source}: no label has a level {level}; the deepest has {depth}."
            f" Change {setting('label_level')}."
        )
    chosen = at_level(paths, level)
    return [chosen[label] for label in typed], level if depth > 1 else None


def label_origin(name: str | None, level: int | None) -> str:
    """Where `read_labels` read, such as "path, level 2"."""
    return (name or "folder") + (f", level {level}" if level else "")


def renamed_classes(
    names: Counter[str], classes: Mapping[Any, Any] | None, setting: str
) -> dict[str, str | None]:
    """The new name of each class in `names`, or None where `classes` drops it.

    Old and new names match in any spelling. Renaming is one step, so two names can be swapped.
    """
    if not isinstance(classes, Mapping | None):
        raise InputError(f"{setting} maps each old class to its new name, or to null to drop it.")
    present = {class_key(name): name for name in names if name}
    given: dict[str, str | None] = {}
    for old, new in (classes or {}).items():
        if (name := present.get(class_key(cell_text(old)))) is None:
            largest = [name for name, _ in names.most_common() if name]
            raise InputError(
                f"{setting} names {listing([cell_text(old)])}, which is no class. The classes"
                f" are {listing(largest, most=30)}."
            )
        if isinstance(new, Mapping | list | tuple) or (
            not class_key(cell_text(new)) and new is not None
        ):
            raise InputError(f"{setting} must give {listing([name])} one name, or null to drop it.")
        new = new if new is None else cell_text(new)
        if given.setdefault(name, new) != new:
            raise InputError(f"{setting} names {listing([name])} twice. Keep one.")
    spelt = class_names(Counter(new for new in given.values() if new))
    chosen = {class_key(name): name for name in spelt.values()}
    return {
        name: (new := given.get(name, name)) and chosen.get(class_key(new), new) for name in names
    }


def merged_spellings(spellings: Sequence[str], classes: Mapping[str, str]) -> dict[str, list[str]]:
    """The spellings of each class that was typed in more than one way."""
    merged = defaultdict(list)
    for spelling in sorted(set(spellings)):
        merged[classes[spelling]].append(spelling)
    return {name: merged[name] for name in sorted(merged) if len(merged[name]) > 1}
