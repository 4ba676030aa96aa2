"""An editor's choices of label, applied by row id so that the archive is never edited."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tarazu.arrays import Ints
from tarazu.corpus.columns import Columns
from tarazu.corpus.identity import first_copies, spell_ids
from tarazu.corpus.labels import class_key
from tarazu.corpus.names import (
    CORRECTION_NAMES,
    FIELD_NAMES,
    ID_NAMES,
    LABEL_NAMES,
    LINK_NAMES,
    name_key,
    ranked,
)
from tarazu.corpus.records import Location, cell_text, listing
from tarazu.corpus.sources import read_records
from tarazu.corpus.split import UNDECIDED, Labels
from tarazu.errors import InputError, naming
from tarazu.files import unescape_cell

_GUARDS = "'#"
_NUMBER = re.compile(r"\d+(e\d+)?", re.IGNORECASE)
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_LONGEST_EXACT = 1e15  # a spreadsheet keeps 15 digits
_QUOTING = {"row"}.union(LINK_NAMES, *FIELD_NAMES.values())


class Line(NamedTuple):
    """One line of a corrections file. `label` is "" where nothing was chosen."""

    row: str
    id: str
    label: str


@dataclass(frozen=True)
class Corrections:
    """What a corrections file says of a corpus.

    Attributes:
        chosen: (n,) each row's chosen class, or UNDECIDED.
        unknown: The lines whose id no article has, each with its class's name.
        blank: How many lines chose nothing.
    """

    chosen: Ints
    unknown: list[Line]
    blank: int


def id_cell(row_id: str) -> str:
    """`row_id` in a form that a spreadsheet cannot take for a number, and round."""
    return f"#{row_id}" if _NUMBER.fullmatch(row_id) else row_id


def quoting_columns(path: Location) -> list[str]:
    """The columns of a corrections file that hold articles' text, links or places."""
    columns = _read_table(path)
    return [name for name in columns.names if name_key(name) in _QUOTING] if columns else []


def read_corrections(
    path: Location,
    labels: Labels,
    own_ids: Sequence[str] = (),
    renamed: Mapping[Any, Any] | None = None,
) -> Corrections:
    """Match the lines of the file at `path` to rows and classes. Exact copies share one choice.

    Args:
        path: A table of ids and labels, in any format that a corpus may have.
        labels: The corpus's n rows.
        own_ids: (n,) the archive's own ids, which a line may give in place of ours.
        renamed: `corpus.classes`, so that a line may give a class's old name.
    """
    # In a copy of wrong_labels.csv, `label` is the archive's and `correction` is the choice.
    table = _read_table(path)
    lines = _read_lines(table, CORRECTION_NAMES, LABEL_NAMES)
    filled = [line for line in lines if line.label]
    rows, names = _RowIds(labels.ids, own_ids), _ClassNames(labels.classes, renamed or {})
    chosen, chosen_in, unknown = np.full(len(labels.y), UNDECIDED), {}, []
    for line in filled:
        with naming(f"{path}, row {line.row}"):
            row, code = rows.find(line.id), names.code(line.label)
            if row is None:
                unknown.append(line._replace(label=labels.classes[code]))
            elif chosen[row] in (UNDECIDED, code):
                chosen[row], chosen_in[row] = code, line.row
            else:
                raise InputError(
                    f"chooses {listing([line.label])}, but row {chosen_in[row]} chooses"
                    f" {listing([labels.classes[chosen[row]]])} for the same article or an exact"
                    " copy of it. Delete one of the two."
                )
    # A line that chose nothing may have had its choice typed over the archive's label.
    for line, typed in zip(lines, _read_lines(table, LABEL_NAMES, CORRECTION_NAMES), strict=True):
        with naming(f"{path}, row {line.row}"):
            row = rows.find(line.id) if typed.label and not line.label else None
            if row is not None and names.code(typed.label) not in labels.y[rows.firsts == row]:
                raise InputError(
                    '"label" is not the archive\'s, and "correction" is empty. Write choices in'
                    ' "correction", or delete this line if the archive has changed since.'
                )
    if filled and len(unknown) == len(filled):
        raise InputError(
            f"{path}: no article has any of its ids, such as {listing([filled[0].id])}. An id"
            " follows from an article's text, so check corpus.path and corpus.text, or set"
            " corpus.corrections to null."
        )
    return Corrections(chosen[rows.firsts], unknown, len(lines) - len(filled))


def left_behind(labels: Labels) -> Ints:
    """(n,) the class that a row's near-duplicate was corrected to, or else UNDECIDED.

    Only for rows that have another label, and that nobody has checked. They do not follow by
    themselves, since one template can hold stories of two sections.
    """
    corrected = labels.corrected
    changed = corrected != labels.y
    of_group = np.full(labels.groups.max() + 1, UNDECIDED)
    of_group[labels.groups[changed]] = corrected[changed]
    new = of_group[labels.groups]
    return np.where(labels.decided | (new == labels.y), UNDECIDED, new)


def audit_corrections(labels: Labels, places: Sequence[str]) -> dict[str, list[dict[str, str]]]:
    """The rows that were changed, confirmed or `left_behind`, by their `places`, with labels."""
    corrected = labels.corrected
    kinds = {
        "changed": corrected != labels.y,
        "confirmed": labels.decided & (corrected == labels.y),
        "near_duplicates": left_behind(labels) != UNDECIDED,
    }
    return {
        kind: [
            {"row": places[row], "label": labels.classes[corrected[row]]}
            for row in np.flatnonzero(rows).tolist()
        ]
        for kind, rows in kinds.items()
    }


def _read_table(path: Location) -> Columns | None:
    batches = list(read_records(path, list(CORRECTION_NAMES), whole=True))
    return Columns(batches) if batches else None


def _read_lines(columns: Columns | None, *choice_names: Mapping[str, int]) -> list[Line]:
    """The choices are in the first column that has a name in one of `choice_names`."""
    if columns is None:
        return []
    path = columns.source
    id_names = ranked(ID_NAMES, columns.names)
    label_names = [name for ranks in choice_names for name in ranked(ranks, columns.names)]
    if not (id_names and label_names):
        raise InputError(
            f'{path}: needs the columns "id" and "label", or "id" and "correction". Its columns'
            f" are {listing(columns.names)}."
        )
    lines = []
    ids, choices = columns.cells(id_names[0]), columns.cells(label_names[0])
    for place, cell, choice in zip(columns.rows, ids, choices, strict=True):
        line = Line(place, cell_text(cell).strip().lstrip(_GUARDS), cell_text(choice).strip())
        if line.label and not line.id:
            raise InputError(f"{path}, row {place}: has a label but no id. Fill in its id.")
        is_long = isinstance(cell, float) and cell >= _LONGEST_EXACT
        if line.label and (is_long or _ROUNDED.fullmatch(line.id)):
            raise InputError(
                f"{path}, row {place}: a spreadsheet has rounded the id to {line.id}. Type it"
                " again with # before it, which keeps it as text."
            )
        lines.append(line)
    return lines


def _folded(row_id: str) -> str:
    """pandas writes 7 as 7.0 in a column with gaps."""
    return row_id.casefold().removesuffix(".0")


class _RowIds:
    """Finds an article by our id or the archive's, as the position of its first exact copy."""

    def __init__(self, ids: Ints, own_ids: Sequence[str]) -> None:
        self.firsts = first_copies(ids)
        self.alike = defaultdict(list)
        for spellings in spell_ids(ids), own_ids:
            for row_id, first in zip(spellings, self.firsts.tolist(), strict=False):
                if spelt := _folded(row_id.lstrip(_GUARDS)):
                    self.alike[spelt.lstrip("0")].append((spelt, first))

    def find(self, row_id: str) -> int | None:
        # A spreadsheet drops leading zeros, so only an id that still has them must match them.
        typed = _folded(row_id)
        alike = self.alike.get(typed.lstrip("0"), [])
        found = {first for spelt, first in alike if spelt == typed or not typed.startswith("0")}
        if len(found) > 1:
            raise InputError(
                f"{len(found)} different articles have the id {listing([row_id])}. Give the id"
                " that wrong_labels.csv or a predictions file has for the one you mean."
            )
        return min(found, default=None)


class _ClassNames:
    """Finds a class by any spelling, by its old name, or by what Excel leaves of either."""

    def __init__(self, classes: tuple[str, ...], renamed: Mapping[Any, Any]) -> None:
        self.classes = classes
        present = {class_key(name): code for code, name in enumerate(classes)}
        old = {class_key(cell_text(a)): class_key(cell_text(b)) for a, b in renamed.items()}
        self.codes = {name: present[new] for name, new in old.items() if new in present} | present
        self.damaged = defaultdict(set)
        for key, code in self.codes.items():
            self.damaged[self._damage(key)].add(code)

    def code(self, cell: str) -> int:
        for key in map(class_key, (unescape_cell(cell), cell)):
            if key in self.codes:
                return self.codes[key]
            if len(codes := self.damaged[self._damage(key)]) == 1:
                return min(codes)
        raise InputError(
            f"{listing([cell])} is no class. Choose one of"
            f" {listing(self.classes, most=30)}, or leave the cell empty."
        )

    @staticmethod
    def _damage(key: str) -> str:
        """Excel reads 007 as 7, and may save the Persian ی, which Windows-1256 lacks, as "?"."""
        return key.lstrip("0") if key.isdecimal() else key.replace("ی", "?")
