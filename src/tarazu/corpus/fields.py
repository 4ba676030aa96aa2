"""Rows to articles: the one way from a file's row, a DataFrame's row or a dict to text fields."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import pyarrow as pa

from tarazu.corpus.columns import Columns, Names, as_list, column, holds, inner_cells, role_of
from tarazu.corpus.names import (
    FIELD_NAMES,
    HTML_NAMES,
    NEVER_PROSE,
    REMARK_NAMES,
    is_data_name,
    last_key,
)
from tarazu.corpus.prose import adds_prose, visible
from tarazu.corpus.records import MAX_CHARACTERS, Cells, Records, cell_text, listing, too_long
from tarazu.corpus.tags import tags_text
from tarazu.errors import InputError
from tarazu.strings import strings_of
from tarazu.text.documents import FIELDS

# The fewest words that count as prose: in an unread column beside a body, in one of a row with no
# body, and in a second column of a field.
_WORDS_BESIDE_BODY, _WORDS_WITHOUT_BODY, _WORDS_OF_FIELD = 12, 8, 3

type Sources = dict[str, list[str]]  # each field's columns


class FieldReader:
    """Turns batches of rows into articles. Each row is read independently of the others.

    Args:
        text: The only columns to read. Without them, fields are found by their usual names.
        usual: The columns that a model was trained on. They are read in rows that have them.
        label: The label's column, which is never text.
        setting: What the user calls `text`.

    Attributes:
        sources: The columns that each field has come from so far, in the order of FIELDS.
    """

    def __init__(
        self, text: Names, usual: Names = None, label: str | None = None, *, setting: str
    ) -> None:
        self._text, self._usual = as_list(text), as_list(usual)
        self._label, self._setting = label, setting
        self.sources: Sources = {}
        if leaks := [name for name in self._text if holds(name, label)]:
            raise InputError(
                f'"{leaks[0]}" holds the label, so it cannot be text too. Take it out of {setting}.'
            )

    def read(self, records: Records) -> dict[str, list[str]]:
        """The text of each field in `sources`, one string for each row."""
        named = self._text or _split_at_commas(self._usual, records)
        cells = {name: column(records, name) for name in named}
        if len(named) > 1 and "text" in cells:
            cells["text"] = without_joined_fields(records, "body" not in cells)
        parts: dict[str, list[list[str]]] = {}
        for name in named:
            field = role_of(name)
            if self._text or any(cell is not None for cell in cells[name]):
                self._note(field, name)
            parts.setdefault(field, []).append([text_of(cell, field) for cell in cells[name]])
        texts = {
            field: list(map(_lines, zip(*columns, strict=True))) for field, columns in parts.items()
        }
        if not self._text:
            self._add_usual_names(records, cells, texts)
        texts = {field: texts.get(field) or [""] * len(records.rows) for field in self.sources}
        for column_texts in texts.values():
            if len(longest := max(column_texts, key=len, default="")) > MAX_CHARACTERS:
                raise too_long(f"{records.source}, row {records.rows[column_texts.index(longest)]}")
        return texts

    def require_text(self, columns: Columns) -> None:
        """Raise an InputError if no batch so far has had a column of text."""
        only_tags = self.sources and set(map(role_of, self._usual)) == {"tags"}
        if not (self._text or self.sources.keys() - {"tags"} or only_tags):
            raise columns.missing("no column is plainly the text", self._setting)

    def _add_usual_names(
        self, records: Records, usual: dict[str, Cells], texts: dict[str, list[str]]
    ) -> None:
        """Fill in `texts` from the columns with usual names, and refuse prose in any other.

        `usual` has the cells of the columns that a model was trained on, already in `texts`.
        """
        cells = {name: records.cells(name) for name in records.names}
        if "text" in cells:
            cells["text"] = without_joined_fields(records, False)
        trained = set(texts)  # the fields of the model's own columns
        every = {*FIELDS} - {"tags"} | trained
        bodies = [name for name in usual if role_of(name) == "body"]
        main = bodies or [name for name in usual if role_of(name) != "tags"]
        if not main or not self.sources:
            for field, names in _by_role(cells, self._label).items():
                if field in every and field not in self.sources:
                    self._note(field, names[0])
        for at, values in enumerate(zip(*cells.values(), strict=True)):
            # A row that has the model's main columns is read as in training, and any other in full.
            in_full = (any if bodies else all)(usual[name][at] is None for name in main)
            row = {name: cell for name, cell in zip(cells, values, strict=True) if _is_filled(cell)}
            inner = dict(inner_cells(row.items()))
            sources, others = _choose(tuple(row), tuple(inner), self._label)
            row |= inner
            for field, names in sources.items():
                if field not in (every if in_full else trained):
                    continue
                if field not in texts:
                    texts[field] = [""] * len(records.rows)
                if not (text := texts[field][at]) or (in_full and field == "body"):
                    texts[field][at] = self._add_columns(text, field, names, row)
            if in_full and "title" not in sources:
                self._refuse_lists_of_articles(sources.get("body", ()), row, records, at)
            if in_full and others:
                article = {field: column_texts[at] for field, column_texts in texts.items()}
                unread = (name for name in others if not any(holds(u, name) for u in usual))
                self._refuse_prose({name: row[name] for name in unread}, article, records, at)

    def _add_columns(self, text: str, field: str, names: list[str], row: Mapping[str, Any]) -> str:
        """`text`, followed by each of the columns `names` that does not repeat it."""
        for name in names:
            more = text_of(row[name], field)
            if last_key(name) in HTML_NAMES:
                # Beside a body this is its markup, unless the body is only the opening.
                least = 2 * len(text) + 200 if text else 0
                if len(more) <= least or len(visible(more)) <= least:
                    continue
            if text and not adds_prose(more, text, _WORDS_OF_FIELD):
                continue
            text = more if text in more else f"{text}\n{more}"
            self._note(field, name)
        return text

    def _refuse_prose(
        self, unread: Mapping[str, Any], article: Mapping[str, str], records: Records, at: int
    ) -> None:
        fewest = _WORDS_BESIDE_BODY if article.get("body") else _WORDS_WITHOUT_BODY
        for name, cell in unread.items():
            if adds_prose(cell, article.values(), fewest):
                read = list(chain(*self.sources.values()))
                raise records.fault(
                    at,
                    f"{listing([name])} holds prose, but has none of the usual names for text."
                    f" Name the columns to read with {self._setting}: {listing([*read, name])}"
                    + (f", or {listing(read)} to leave it out." if read else "."),
                )

    def _refuse_lists_of_articles(
        self, bodies: Sequence[str], row: Mapping[str, Any], records: Records, at: int
    ) -> None:
        for name in bodies:
            if isinstance(cell := row[name], list) and sum(map(_is_article, cell)) > 1:
                raise records.fault(
                    at,
                    f"{listing([name])} holds several articles. Give each a row of its own or, if"
                    f" they are the parts of one, name the column with {self._setting}.",
                )

    def _note(self, field: str, name: str) -> None:
        if name not in self.sources.get(field, ()):
            sources = self.sources | {field: [*self.sources.get(field, ()), name]}
            self.sources = {field: sources[field] for field in FIELDS if field in sources}


def text_of(cell: Any, field: str) -> str:
    """One cell as the text of `field`."""
    return tags_text(cell) if field == "tags" else cell_text(cell).strip()


def _is_filled(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell != "" and not cell.isspace()
    return cell not in (None, [], {}) and cell == cell  # NaN differs from itself


def _is_article(item: Any) -> bool:
    return isinstance(item, dict) and {"title", "body"} <= _by_role(map(str, item), None).keys()


def count_filled(cells: Cells) -> int:
    """How many of the cells hold a value."""
    return sum(map(_is_filled, cells))


def _split_at_commas(names: Sequence[str], records: Records) -> list[str]:
    parts = ([name] if name in records.names else name.split(",") for name in names)
    return [part.strip() for part in chain(*parts)]


def without_joined_fields(records: Records, leave_body: bool) -> Cells:
    """The "text" column, less what `read_corpus` joined into it from the columns beside it."""
    cells = column(records, "text")
    if "body" not in records.names and "row" not in records.names:
        return cells
    fields = [[cell_text(cell).strip() for cell in column(records, f)] for f in FIELDS]
    body = FIELDS.index("body")
    return [
        row[body] * leave_body if cell in (_lines(row[:-1]), _lines(row)) else cell
        for cell, *row in zip(cells, *fields, strict=True)
    ]


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def _by_role(names: Iterable[str], label: str | None) -> Sources:
    """The columns that have one of each field's usual names, the likeliest first."""
    free = [n for n in names if not (holds(n, label) or any(map(is_data_name, n.split(".")[:-1])))]
    found = {
        field: sorted(
            (n for n in free if last_key(n) in ranks), key=lambda n: (ranks[last_key(n)], n)
        )
        for field, ranks in FIELD_NAMES.items()
    }
    return {field: names for field, names in found.items() if names}


@lru_cache(maxsize=1 << 10)
def _choose(
    outer: tuple[str, ...], inner: tuple[str, ...], label: str | None
) -> tuple[Sources, list[str]]:
    """Each field's columns in a row with these cells filled, and the others that may hold prose."""
    found = _by_role(outer, label)
    wrappers = [*found.pop("body", []), *(name for name in outer if holds(name, label))]
    for name in wrappers:  # "article" may be the text, or an object that holds all the fields
        wrapped = _by_role((n for n in inner if holds(name, n)), label)
        if not wrapped and not holds(name, label):
            wrapped = {"body": [name]}
        for field, names in wrapped.items():
            found[field] = [*found.get(field, []), *names]
    if "body" not in found:
        nested = _by_role(inner, label)
        if "body" in nested or not found:
            found = nested | found
    if "body" in found:  # beside a body, a comment may be anyone's
        first, *rest = found["body"]
        found["body"] = [first, *(name for name in rest if last_key(name) not in REMARK_NAMES)]
    read = list(chain(*found.values()))
    others = [
        name
        for name in (*outer, *inner)
        if not any(holds(source, name) for source in read)
        and not any(holds(name, other) for other in inner if other != name)
        and not any(map(is_data_name, name.split(".")))
        and not (name == label or last_key(name) in NEVER_PROSE)
    ]
    return {field: found[field] for field in FIELDS if field in found}, others


def string_table(columns: Mapping[str, Iterable[str]]) -> pa.Table:
    """A table of large_string columns, made without importing pandas."""
    return pa.Table.from_arrays(list(map(strings_of, columns.values())), list(columns))
