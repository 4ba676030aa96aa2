"""Which of a table's columns hold the text and the label."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tarazu.corpus.names import DATA_NAMES, FIELD_NAMES, LABEL_NAMES, name_key
from tarazu.corpus.records import Cells, Records, listing
from tarazu.corpus.tags import unwritten
from tarazu.errors import InputError
from tarazu.text.documents import FIELDS

type Names = str | Sequence[str] | None

_FEWEST_BODY_WORDS = 15
_ROWS_SAMPLED = 200


def as_list(names: Names) -> list[str]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]


def column(records: Records, name: str) -> Cells:
    """A column's cells, or None for each where it is missing. Dots reach into objects."""
    if found := _spelt_as(name, records.names):
        return records.cells(found)
    outer, *path = name.split(".")
    found = _spelt_as(outer, records.names)
    cells = records.cells(found) if found else [None] * len(records.rows)
    for key in path:
        cells = [_inside(cell, key) for cell in cells]
    return cells


def _spelt_as(name: str, names: Iterable[str]) -> str | None:
    if name in names:
        return name
    key = name_key(name)
    return next((other for other in names if key and name_key(other) == key), None)


def _inside(cell: Any, key: str) -> Any:
    if isinstance(cell, dict):
        return cell.get(_spelt_as(key, cell))
    if isinstance(cell, list):
        if key.isdecimal():
            return cell[int(key)] if int(key) < len(cell) else None
        return [_inside(item, key) for item in cell]
    return None


class Columns:
    """The columns of some batches, to choose from. A `setting` is how the user names one."""

    def __init__(self, batches: Sequence[Records]) -> None:
        self._batches = batches
        self.source = batches[0].source
        names = dict.fromkeys(batches[0].names)
        for batch in batches[1:]:
            # The tables of a folder may each spell a name their own way.
            spelt_anew = {name_key(name) for name in names if name not in batch.names}
            new = [name for name in batch.names if name not in names]
            names |= dict.fromkeys(name for name in new if name_key(name) not in spelt_anew)
        self.names = list(names)

    def named(self, names: Names, setting: str) -> list[str]:
        """The columns that the user means, in any letter case."""
        chosen = []
        for name in as_list(names):
            if found := _spelt_as(name, self.names) or self._dotted(name):
                chosen.append(found)
            elif "," in name:
                chosen += self.named([part.strip() for part in name.split(",")], setting)
            else:
                raise self.missing(f'no column is named "{name}"', setting)
        return list(dict.fromkeys(chosen))

    def obvious(self, ranks: Mapping[str, int], names: Iterable[str], setting: str) -> str | None:
        """The one of `names` with the best rank."""
        ranked = {name: ranks[key] for name in names if (key := last_key(name)) in ranks}
        best = [name for name, rank in ranked.items() if rank == min(ranked.values())]
        if len(best) > 1:
            raise InputError(
                f"{self.source}: any of the columns {listing(best)} could be meant."
                f" Choose with {setting}."
            )
        return best[0] if best else None

    def label(self, named: str | None, setting: str, taken: Sequence[str] = ()) -> str | None:
        if named is not None:
            chosen = self.named(str(named), setting)
            if len(chosen) > 1:
                raise InputError(f"{self.source}: {setting} takes one column, not several.")
            return chosen[0]
        free = [name for name in self.names if name not in taken]
        candidates = [name for name in free if last_key(name) in LABEL_NAMES]
        free = list(filter(self._has_values, candidates)) or candidates
        return self.obvious(LABEL_NAMES, free, setting) or self.obvious(
            LABEL_NAMES, self._nested(self.names), setting
        )

    def fields(self, named: Sequence[str], label: str | None, setting: str) -> dict[str, list[str]]:
        """The source columns of each field: those `named`, or else the obvious ones."""
        if leaks := [name for name in named if _holds_label(name, label)]:
            raise InputError(
                f'{self.source}: "{leaks[0]}" holds the label, so it cannot be text too.'
                f" Take it out of {setting}."
            )
        if named:
            roles = {name: _role(name) for name in named}
            groups = {f: [name for name in named if roles[name] == f] for f in FIELDS}
            return {field: names for field, names in groups.items() if names}
        found = self._obvious_fields(self.names, label, setting)
        wrappers = [*found.get("body", []), *(n for n in self.names if _holds_label(n, label))]
        if inner := self._obvious_fields(self._nested(wrappers), label, setting):
            found = inner | {field: names for field, names in found.items() if field != "body"}
        elif "body" not in found:
            inner = self._obvious_fields(self._nested(self.names), label, setting)
            if "body" in inner or not found:
                found = inner | found
        if not found.keys() - {"tags"}:
            raise self.missing("no column is plainly the text", setting)
        return {field: found[field] for field in FIELDS if field in found}

    def refuse_unread_body(
        self, fields: Mapping[str, list[str]], label: str | None, setting: str
    ) -> None:
        """A long column under an unusual name may be the body, or a note that gives the label."""
        if "body" in fields:
            return
        used = [name for field, names in fields.items() if field != "tags" for name in names]
        least = max(_FEWEST_BODY_WORDS, *map(self._usual_words, used))
        free = (n for n in self.names if n not in used and not _holds_label(n, label))
        long = [n for n in free if last_key(n) not in DATA_NAMES and self._usual_words(n) > least]
        if long:
            raise InputError(
                f"{self.source}: no column is plainly the body, but {listing(long)} holds more text"
                f" than {listing(used)}. Name the columns to read with {setting}."
            )

    def missing(self, cause: str, setting: str) -> InputError:
        names = listing([*self.names, *self._nested(self.names)], most=30)
        return InputError(f"{self.source}: {cause}. The columns are {names}: set {setting}.")

    def _obvious_fields(
        self, names: Sequence[str], label: str | None, setting: str
    ) -> dict[str, list[str]]:
        free = [name for name in names if not _holds_label(name, label)]
        found = {field: self.obvious(FIELD_NAMES[field], free, setting) for field in FIELDS}
        return {field: [name] for field, name in found.items() if name}

    def _usual_words(self, name: str) -> float:
        """The mean over some rows of each batch. A list or an object, even spelt out, has none."""
        columns = (column(batch, name) for batch in self._batches)
        cells = [cell for cells in columns for cell in cells[:: 1 + len(cells) // _ROWS_SAMPLED]]
        prose = (cell for cell in map(unwritten, cells) if isinstance(cell, str))
        return sum(len(cell.split()) for cell in prose) / len(cells)

    def _nested(self, names: Sequence[str]) -> list[str]:
        """Dotted names for what the first rows hold inside objects that wrap other columns."""
        first = self._batches[0]
        level = [(name, cell) for name in names for cell in column(first, name)[:20]]
        dotted: dict[str, None] = {}
        while level:
            level = [
                (f"{name}.{key}", inner)
                for name, cell in level
                if isinstance(cell, dict) and last_key(name).removesuffix("links") not in DATA_NAMES
                for key, inner in cell.items()
            ]
            dotted |= dict.fromkeys(name for name, _ in level)
        return list(dotted)

    def _dotted(self, name: str) -> str | None:
        return name if "." in name and self._has_values(name, nothing=(None,)) else None

    def _has_values(self, name: str, nothing: tuple[object, ...] = (None, "")) -> bool:
        return any(cell not in nothing for batch in self._batches for cell in column(batch, name))


def last_key(name: str) -> str:
    """The key of the part of a dotted name that says what it holds."""
    return name_key(name.rpartition(".")[2])


def _holds_label(name: str, label: str | None) -> bool:
    return label is not None and f"{label}.".casefold().startswith(f"{name}.".casefold())


def _role(name: str) -> str:
    for part in reversed(name.split(".")):
        for field, names in FIELD_NAMES.items():
            if name_key(part) in names:
                return field
    return "body"
