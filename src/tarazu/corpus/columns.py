"""A table's columns: finding those that the user names, and those with usual names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from tarazu.corpus.names import FIELD_NAMES, LABEL_NAMES, is_data_name, last_key, name_key, ranked
from tarazu.corpus.records import Cells, Records, listing
from tarazu.errors import InputError

type Names = str | Sequence[str] | None


def as_list(names: Names) -> list[str]:
    """No name, one name or several, as a list."""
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
            return cell[int(key)] if len(key) < 10 and int(key) < len(cell) else None
        return [_inside(item, key) for item in cell]
    return None


class Columns:
    """The columns of some batches, to choose from. A `setting` is how the user names one.

    Attributes:
        names: Every column, in order of first use.
        rows: (n_rows,) each row's place.
    """

    def __init__(self, batches: Sequence[Records]) -> None:
        self.batches = batches
        self.source = batches[0].source
        names = dict.fromkeys(batches[0].names)
        for batch in batches[1:]:
            # The tables of a folder may each spell a name their own way.
            spelt_anew = {name_key(name) for name in names if name not in batch.names}
            new = [name for name in batch.names if name not in names]
            names |= dict.fromkeys(name for name in new if name_key(name) not in spelt_anew)
        self.names = list(names)
        self.rows = [row for batch in batches for row in batch.rows]

    def cells(self, name: str) -> list[Any]:
        """(n_rows,) a column's cells in all the batches."""
        return [cell for batch in self.batches for cell in column(batch, name)]

    def as_records(self) -> Records:
        """All the batches as one."""
        names = dict.fromkeys(self.names)
        return replace(self.batches[0], rows=self.rows, names=names, cells=self.cells)

    def one(self, name: str, setting: str) -> str:
        """The one column that the user means."""
        chosen = self.named(name, setting)
        if len(chosen) > 1:
            raise InputError(f"{self.source}: {setting} takes one column, not several.")
        return chosen[0]

    def ranked(self, ranks: Mapping[str, int]) -> list[str]:
        """The columns with a name in `ranks`, the likeliest first, or else those in objects."""
        return ranked(ranks, self.names) or [n for n in self._nested if last_key(n) in ranks]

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
        found = {name: ranks[key] for name in names if (key := last_key(name)) in ranks}
        best = [name for name, rank in found.items() if rank == min(found.values())]
        if len(best) > 1:
            raise InputError(
                f"{self.source}: any of the columns {listing(best)} could be meant."
                f" Choose with {setting}."
            )
        return best[0] if best else None

    def label(self, named: str | None, setting: str, taken: Sequence[str] = ()) -> str | None:
        """The label's column: the one `named`, or else the obvious one that is not `taken`."""
        if named is not None:
            return self.one(str(named), setting)
        free = [name for name in self.names if name not in taken]
        candidates = [name for name in free if last_key(name) in LABEL_NAMES]
        free = list(filter(self._has_values, candidates)) or candidates
        return self.obvious(LABEL_NAMES, free, setting) or self.obvious(
            LABEL_NAMES, self._nested, setting
        )

    def missing(self, cause: str, setting: str) -> InputError:
        """The error for a column that cannot be found, which lists those there are."""
        names = listing([*self.names, *self._nested], most=30)
        return InputError(f"{self.source}: {cause}. The columns are {names}: set {setting}.")

    @cached_property
    def _nested(self) -> list[str]:
        cells = ((name, cell) for name in self.names for cell in self.cells(name))
        return list(dict.fromkeys(name for name, _ in inner_cells(cells)))

    def _dotted(self, name: str) -> str | None:
        return name if "." in name and self._has_values(name, nothing=(None,)) else None

    def _has_values(self, name: str, nothing: tuple[object, ...] = (None, "")) -> bool:
        return any(cell not in nothing for batch in self.batches for cell in column(batch, name))


def inner_cells(cells: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """The dotted name and value of all that lies inside the cells that are objects."""
    for name, cell in cells:
        if isinstance(cell, dict) and not is_data_name(name.rpartition(".")[2]):
            inner = [
                (f"{name}.{key}", value) for key, value in cell.items() if value not in (None, "")
            ]
            yield from inner
            yield from inner_cells(inner)


def holds(name: str, other: str | None) -> bool:
    """Whether the column `other` is `name`, or lies inside it."""
    return other is not None and f"{other}.".casefold().startswith(f"{name}.".casefold())


def role_of(name: str) -> str:
    """The field that a named column is read into: the one it is named for, or else the body."""
    for part in reversed(name.split(".")):
        for field, names in FIELD_NAMES.items():
            if name_key(part) in names:
                return field
    return "body"
