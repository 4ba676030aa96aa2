"""Labels as typed to classes: one level of a breadcrumb, and one spelling for each class."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from tarazu.corpus.names import SUBSET_NAMES, name_key, name_keys
from tarazu.corpus.records import cell_text, listing
from tarazu.corpus.tags import name_in, parse_literal
from tarazu.errors import InputError
from tarazu.text.clean import fold_spelling

_ARROW = re.compile(r"[»›→⟩]|>>|->")
_QUOTED = re.compile("«[^«»]*»")
# These may separate the levels of a path, or stand inside one label.
_AMBIGUOUS = re.compile(r" [/\\|«] | ?> ?|::")
_SLASH = re.compile("/")
_ROOTS = name_keys("home, home page, main page, front page, خانه, صفحه نخست, صفحه اصلی, صفحه اول")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!|NAME\?)")

# Windows-1256 has no Persian ی, so a class's name must not depend on which one was typed.
_PERSIAN_LETTERS = str.maketrans("يىك", "ییک")
_INVISIBLE = re.compile("[\x00-\x08\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_LETTERS = re.compile(r"[^\W\d_]+")
_GAPS = re.compile(r"[\s\u200c\u200d]+")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")

type Label = str | tuple[str, ...]  # as typed, or already in levels
type Paths = dict[Label, tuple[str, ...]]  # each distinct label's levels


def typed_label(cell: Any) -> Label:
    """A cell's label. A list is a path, and an object stands for its name."""
    cell = parse_literal(cell)
    if isinstance(cell, dict) and (name := name_in(cell)) is not None:
        cell = name
    if not isinstance(cell, list | dict):
        return cell_text(cell)
    parts = [cell_text(typed_label(part)) for part in cell]
    return tuple(parts) if len(parts) > 1 else "".join(parts)


def split_paths(labels: Collection[Label], asked: bool) -> Paths:
    """Cut labels into levels. `asked` means that the column is known to hold paths."""
    tidy = {label: _tidy(label) for label in labels if isinstance(label, str)}
    texts = [text for text in tidy.values() if text]
    separator = None
    if any(_ARROW.search(_QUOTED.sub("", text)) for text in texts):
        separator = _ARROW
    elif any(map(_AMBIGUOUS.search, texts)) and (asked or _branches(texts)):
        separator = _AMBIGUOUS
    elif asked and 2 * sum("/" in text for text in texts) > len(texts):
        separator = _SLASH

    def levels(label: Label) -> tuple[str, ...]:
        if isinstance(label, tuple):
            return tuple(filter(None, map(_tidy, label)))
        parts = separator.split(tidy[label]) if separator else [tidy[label]]
        return tuple(filter(None, map(str.strip, parts)))

    return {label: levels(label) for label in labels}


def _branches(texts: list[str]) -> bool:
    """Whether two labels start alike and then part, as paths in a tree do."""
    children = defaultdict(set)
    for parent, *rest in map(_AMBIGUOUS.split, texts):
        if parent and rest and not rest[0].lstrip("= ")[:1].isdigit():  # "age > 50" is no path
            children[class_key(parent)].add(class_key(rest[0]))
    return any(len(names) > 1 for names in children.values())


def section_level(labels: Paths, counts: Counter[Label], setting: str) -> int:
    """The first level that tells sections apart: past a home page, or a root that all share."""
    paths: Counter[tuple[str, ...]] = Counter()
    for label, rows in counts.items():
        paths[labels[label]] += rows
    level = 1
    while True:
        reaching = {path: rows for path, rows in paths.items() if len(path) >= level}
        parents: Counter[str] = Counter()
        for path, rows in reaching.items():
            if len(path) > level:
                parents[name_key(path[level - 1])] += rows
        total = sum(reaching.values())
        roots = sum(
            rows for name, rows in parents.items() if name in _ROOTS or name in SUBSET_NAMES
        )
        shared = len({class_key(path[level - 1]) for path in reaching}) == 1
        if not parents:
            return level
        if not shared and 2 * roots < total:
            if roots or max(parents.values()) > 0.9 * total:
                examples = [" » ".join(path) for path, _ in paths.most_common(3)]
                raise InputError(
                    f"the labels are paths such as {listing(examples)}, and the class"
                    f" could be level {level} or {level + 1}. Choose with {setting}."
                )
            return level
        level += 1


def at_level(paths: Paths, level: int) -> dict[Label, str]:
    """Level 1 is the first and -1 the last. A shorter path gives "", unless it ends in a class."""
    at = level - 1 if level > 0 else level
    chosen = {label: path[at] for label, path in paths.items() if abs(level) <= len(path)}
    classes = set(map(class_key, chosen.values()))
    for label, path in paths.items():
        if label not in chosen:
            chosen[label] = path[-1] if path and class_key(path[-1]) in classes else ""
    return chosen


def class_key(label: str) -> str:
    """The same for each way of typing one label. Signs and digits count: -1, C++, 007."""
    label = unicodedata.normalize("NFKC", label)
    label = "".join(c for c in label if unicodedata.category(c) != "Mn")
    label = _LETTERS.sub(lambda word: fold_spelling(word[0]), label).casefold()
    label = "".join(str(unicodedata.decimal(c, c)) for c in _GAPS.sub("", label))
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(label)) else label


def class_names(labels: Counter[str]) -> dict[str, str]:
    """Each label's class, named by its commonest spelling, then the shortest and the first."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    keys = {label: class_key(_tidy(label)) for label in labels}
    for label, rows in labels.items():
        spellings[keys[label]][_tidy(label).translate(_PERSIAN_LETTERS)] += rows
    names = {key: _commonest(counts) for key, counts in spellings.items()}
    return {label: names[key] for label, key in keys.items()}


def _commonest(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda name: (-spellings[name], len(name), name))


def _tidy(label: str) -> str:
    if _SPREADSHEET_ERROR.fullmatch(label.strip()):
        return ""
    # Only entities with their semicolon: "R&D&copy" is as typed.
    label = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), label)
    label = _INVISIBLE.sub("", label).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", label).split()).strip("\u200c ")
