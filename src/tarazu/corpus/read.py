"""A user's articles, from a file or a folder: all at once with labels, or as a stream."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, compress
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa

from tarazu.corpus.account import left_out
from tarazu.corpus.columns import Columns, Names, as_list, column, last_key
from tarazu.corpus.fields import field_texts, joined, refuse_lost_letters, string_table
from tarazu.corpus.labels import (
    LEVEL_SETTING,
    Label,
    at_level,
    class_names,
    section_level,
    split_paths,
    typed_label,
)
from tarazu.corpus.names import AGENCY_NAMES, BREADCRUMB_NAMES, ID_NAMES, best_named
from tarazu.corpus.records import Cells, Records, cell_text, listing
from tarazu.corpus.sources import Location, read_all_records, read_records
from tarazu.errors import InputError
from tarazu.text.documents import fields_of

if TYPE_CHECKING:
    import pandas as pd

# Class names go into git, which must never get an article.
MAX_LABEL_LENGTH = 150
TEXT_SETTING = "corpus.text (text= in Python)"
LABEL_SETTING = "corpus.label (label= in Python)"


@dataclass(frozen=True)
class Corpus:
    """Labelled articles, with an account of how they were read.

    Attributes:
        rows: "row" (the place in the user's file), "label", and the text fields.
        skipped: The "row" and "reason" of everything that was left out.
        fill: How many of the file's rows have a value in each of its columns.
        agencies: Rows from each news agency, most first, where a column names it.
        columns: Where each field and the label came from, such as {"label": "path, level 2"}.
        merged_labels: The spellings of each class that was typed in more than one way.
    """

    rows: pa.Table
    skipped: list[dict[str, str]]
    fill: dict[str, int]
    agencies: dict[str, int]
    columns: dict[str, str]
    merged_labels: dict[str, list[str]]


def read_articles(
    path: Location, text: Names = None, label: str | None = None, label_level: int | None = None
) -> Corpus:
    """Read a labelled corpus. Columns that are not named are found by their usual names."""
    if label_level is not None and (not isinstance(label_level, int) or label_level == 0):
        raise InputError(f"{LEVEL_SETTING} counts from 1, or from -1 for the last level.")
    batches = read_all_records(path, as_list(text) + as_list(label))
    columns = Columns(batches)
    named = columns.named(text, TEXT_SETTING)
    label = columns.label(label, LABEL_SETTING, taken=named)
    if label is None and not any(any(batch.folders) for batch in batches):
        raise _no_label(columns, in_folder=bool(batches[0].folders))
    fields = columns.fields(named, label, TEXT_SETTING)
    if not named:
        columns.refuse_unread_body(fields, label, TEXT_SETTING)
    refuse_lost_letters(batches[0], fields)
    labels, origin = _labels(batches, label, label_level)
    fill, agencies = _fill(batches, columns.names), _agencies(batches, columns.names)

    tables, skipped = [], []
    spellings: Counter[str] = Counter()
    classes = class_names(Counter(name for names in labels for name in names))
    # Tags alone make no article, unless they were asked for.
    needed = [field for field in fields if field != "tags" or named]
    for names in labels:
        records = batches.pop(0)  # frees each batch as its Arrow form is built
        texts = field_texts(records, fields)
        has_text = map(any, zip(*(texts[field] for field in needed), strict=True))
        reasons = list(map(_reason_to_skip, has_text, names))
        places = [*records.unread, *zip(records.rows, reasons, strict=True)]
        skipped += _skipped(places)
        keep = [not reason for reason in reasons]
        spellings.update(compress(names, keep))
        cells = {"row": records.rows, "label": [classes[name] for name in names], **texts}
        tables.append(string_table({name: compress(c, keep) for name, c in cells.items()}))
    used = {field: ", ".join(names) for field, names in fields.items()} | {"label": origin}
    if not spellings:
        raise InputError(
            f"{path}: no row has both text ({listing(chain(*fields.values()))}) and a label"
            f" ({origin}). Check {TEXT_SETTING} and {LABEL_SETTING}."
        )
    rows = pa.concat_tables(tables).combine_chunks()
    return Corpus(rows, skipped, fill, agencies, used, _merged(spellings, classes))


def stream_articles(
    source: Location | BinaryIO,
    text: Names = None,
    usual: Sequence[str] = (),
    tell: Callable[[str], object] = lambda _: None,
) -> Iterator[pa.Table]:
    """Every row in order, a batch at a time: its "id" and text fields. No label is needed.

    The id is the file's own where it has one, and otherwise the row's place. Without `text`, the
    `usual` columns are read if the file has them all, and else the obvious ones. `tell` hears
    which those are, and what was passed over.
    """
    seen: Collection[str] = ()
    fields: dict[str, list[str]] = {}
    with closing(read_records(source, [*as_list(text), *usual], prose=True)) as batches:
        for records in batches:
            if records.names != seen:  # a JSON key may first turn up late in the file
                seen = records.names
                columns = Columns([records])
                named = columns.named(text, "--text")
                with suppress(InputError):
                    named = named or columns.named(usual, "--text")
                earlier, fields = fields, columns.fields(named, None, "--text")
                if not earlier:  # once results are flowing, a doubt is no reason to stop
                    refuse_lost_letters(records, fields)
                    if not named:
                        columns.refuse_unread_body(fields, None, "--text")
                if fields != earlier:
                    tell(f"Reading {listing(chain(*fields.values()))}.")
                id_column = best_named(ID_NAMES, seen)
            if records.unread:
                tell(left_out(_skipped(records.unread)))
            ids = records.rows
            if id_column:
                own = map(cell_text, column(records, id_column))
                ids = [name.strip() or row for name, row in zip(own, ids, strict=True)]
            yield string_table({"id": ids, **field_texts(records, fields)})


def read_corpus(
    path: Location, text: Names = None, label: str | None = None, label_level: int | None = None
) -> "pd.DataFrame":
    """Read a labelled corpus as a DataFrame of "text", "label", "row" and each text field.

    "text" joins the title, rutitr, subtitle and body by newlines, and the tags if `text` names
    them. Rows with no text or no label are listed in `attrs["skipped"]`, and `attrs["columns"]`
    says where each field came from.
    """
    corpus = read_articles(path, text, label, label_level)
    fields = fields_of(corpus.rows)
    prose = [field for field in fields if field != "tags" or text]
    texts = string_table({"text": joined(corpus.rows[field].to_pylist() for field in prose)})
    table = corpus.rows.select(["label", "row", *fields]).add_column(0, "text", texts["text"])
    frame = table.to_pandas()
    frame.attrs = {"skipped": corpus.skipped, "columns": corpus.columns}
    return frame


def _skipped(places: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"row": row, "reason": reason} for row, reason in places if reason]


def _no_label(columns: Columns, in_folder: bool) -> InputError:
    if in_folder and columns.names == ["text"]:
        return InputError(
            f"{columns.source}: its files have no labels. Put them in one folder for each class."
        )
    return columns.missing("no column is plainly the label", LABEL_SETTING)


def _labels(
    batches: list[Records], name: str | None, level: int | None
) -> tuple[list[list[str]], str]:
    """Each batch's labels, from the column `name` or else the folders, and a note of which."""
    source = batches[0].source
    typed: list[Sequence[Label]] = [
        list(map(typed_label, column(batch, name))) if name else batch.folders for batch in batches
    ]
    counts = Counter(label for labels in typed for label in labels)
    holds_paths = level is not None or not name or last_key(name) in BREADCRUMB_NAMES
    if not holds_paths:
        _refuse_lists(batches, typed)
    paths = split_paths(counts, holds_paths)
    depth = max(map(len, paths.values()))
    if level is None:
        level = section_level(paths, counts, source)
    elif abs(level) > depth > 0:
        raise InputError(
            f"{source}: no label has a level {level}; the deepest has {depth}."
            f" Change {LEVEL_SETTING}."
        )
    chosen = at_level(paths, level)
    origin = (name or "folder") + (f", level {level}" if depth > 1 else "")
    return [[chosen[label] for label in labels] for labels in typed], origin


def _refuse_lists(batches: list[Records], typed: list[Sequence[Label]]) -> None:
    for records, labels in zip(batches, typed, strict=True):
        for index, label in enumerate(labels):
            if isinstance(label, tuple):
                raise records.fault(
                    index,
                    f"has several labels ({listing(label, most=5)}). Choose one by its position"
                    f" with {LEVEL_SETTING}, or by a dotted name in {LABEL_SETTING}.",
                )


def _reason_to_skip(has_text: bool, label: str) -> str:
    if len(label) > MAX_LABEL_LENGTH:
        return f"a label of over {MAX_LABEL_LENGTH} characters, as if its cells had shifted"
    if has_text:
        return "" if label else "no label"
    return "no text" if label else "no text and no label"


def _fill(batches: list[Records], names: list[str]) -> dict[str, int]:
    return {name: sum(_filled(column(records, name)) for records in batches) for name in names}


def _filled(cells: Cells) -> int:
    return sum(
        cell != "" and not cell.isspace()
        if isinstance(cell, str)
        else cell not in (None, [], {}) and cell == cell  # NaN differs from itself
        for cell in cells
    )


def _agencies(batches: list[Records], names: list[str]) -> dict[str, int]:
    if not (name := best_named(AGENCY_NAMES, names)):
        return {}
    typed = Counter(cell_text(cell) for records in batches for cell in column(records, name))
    rows: Counter[str] = Counter()
    for spelling, agency in class_names(typed).items():
        rows[agency] += typed[spelling]
    return {agency: rows[agency] for agency in sorted(rows, key=lambda a: (-rows[a], a)) if agency}


def _merged(spellings: Counter[str], classes: dict[str, str]) -> dict[str, list[str]]:
    merged = defaultdict(list)
    for spelling in sorted(spellings):
        merged[classes[spelling]].append(spelling)
    return {name: merged[name] for name in sorted(merged) if len(merged[name]) > 1}
