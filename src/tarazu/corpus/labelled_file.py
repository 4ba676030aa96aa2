"""A labelled file, read as a saved model's own corpus was, to score the model on."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from tarazu.corpus.cells import read_cells
from tarazu.corpus.classes import label_origin, read_labels
from tarazu.corpus.columns import Columns, as_list
from tarazu.corpus.damage import refuse_damaged_labels
from tarazu.corpus.dates import months_of
from tarazu.corpus.fields import FieldReader, count_filled, string_table
from tarazu.corpus.labels import class_key, class_names, typed_label
from tarazu.corpus.metadata import read_dates
from tarazu.corpus.numeric import NewRows, find_label, require_columns
from tarazu.corpus.read import read_fields
from tarazu.corpus.records import Location, cell_text
from tarazu.corpus.scheme import LabelScheme
from tarazu.corpus.sources import read_all_records
from tarazu.corpus.table import Column


@dataclass(frozen=True)
class LabelledFile:
    """A file or folder, and what the user said of its columns, which overrides a model's scheme.

    Attributes:
        usual: The columns that the models know, which help to find the header.
        date: A column, or False to read no dates.
    """

    path: Location
    usual: Sequence[str] = ()
    text: Sequence[str] | None = None
    label: str | None = None
    label_level: int | None = None
    date: str | bool | None = None

    @cached_property
    def columns(self) -> Columns:
        """Every row of the file."""
        named = [name for name in (self.label, self.date) if isinstance(name, str)]
        return Columns(read_all_records(self.path, [*self.usual, *as_list(self.text), *named]))

    def articles(
        self, scheme: LabelScheme, usual: Sequence[str]
    ) -> tuple[pa.Table, str | None, dict[str, str]]:
        """Every row's text fields, the label's column, and the columns of each field."""
        named = self.columns.named(self.text, "--text")
        label = self.columns.label(self.label or self._present(scheme.column), "--label", named)
        reader = FieldReader(named, usual, label, setting="--text")
        articles = string_table({"id": self.columns.rows, **read_fields(reader, self.columns)})
        return articles, label, {field: ", ".join(names) for field, names in reader.sources.items()}

    def table_rows(self, scheme: LabelScheme, known: Sequence[Column]) -> tuple[NewRows, str]:
        """Every row's values in the `known` columns of a table model, and the label's column."""
        table, features = self.columns.as_records(), [column.name for column in known]
        require_columns(table, known)
        named = self.label or self._present(scheme.column)
        label = find_label(table, self.columns, named, features, "--label")
        return NewRows(*read_cells(table, known, infer_types=False), table.rows), label

    def labels(
        self, column: str | None, scheme: LabelScheme, classes: Collection[str]
    ) -> tuple[list[tuple[str, str | None]], str]:
        """Every row's label as typed and its class, and a note of where they came from.

        The class is one of `classes` in any spelling, a name that the model lacks, "" where the row
        has no label, or None where the scheme drops it.
        """
        own = {class_key(name): name for name in classes}
        renamed = {class_key(old): new for old, new in scheme.renamed.items()}
        spellings, level = self._spellings(column, scheme.level, own.keys() | renamed)
        refuse_damaged_labels(self.columns.source, self.columns.rows, spellings)

        def class_of(spelling: str, name: str) -> str | None:
            if (key := class_key(name)) not in renamed and spelling in classes:
                return spelling  # a model from Python may tell apart two spellings
            new = renamed.get(key, name)
            return new and own.get(class_key(new), new)

        found = {
            s: (name, class_of(s, name)) for s, name in class_names(Counter(spellings)).items()
        }
        return [found[spelling] for spelling in spellings], label_origin(column, level)

    def months(self, scheme: LabelScheme) -> tuple[list[str], str]:
        """Every row's month, such as "1403-07" or "", and the columns that gave the dates."""
        usual = scheme.date is not False and self._present(scheme.date)
        dates, names = read_dates(self.columns, usual if self.date is None else self.date, "--date")
        if not names:
            return [""] * len(self.columns.rows), ""
        first = names if names in self.columns.names else names.split(", ")[0]
        return months_of(dates, self.columns.cells(first)), names

    def _spellings(
        self, column: str | None, usual_level: int | None, keys: Collection[str]
    ) -> tuple[list[str], int | None]:
        """As `read_labels`, but a cell that names a class as it stands is never cut as a path."""
        if column is None or self.label_level is not None:
            return read_labels(self.columns, column, self.label_level, _option, usual_level)
        whole = [cell_text(typed_label(cell)) for cell in self.columns.cells(column)]
        known = {name for name in set(whole) if class_key(name) in keys}
        if known.issuperset(filter(None, whole)):
            return whole, None
        are_classes = 2 * sum(name in known for name in whole) > count_filled(whole)
        usual_level = None if are_classes else usual_level
        cut, level = read_labels(self.columns, column, None, _option, usual_level)
        return [a if a in known else b for a, b in zip(whole, cut, strict=True)], level

    def _present(self, name: str | bool | None) -> str | None:
        return name if isinstance(name, str) and count_filled(self.columns.cells(name)) else None


def _option(argument: str) -> str:
    return f"--{argument.replace('_', '-')}"
