"""A user's articles, from a file or a folder: all at once with labels, or as a stream."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from tarazu.corpus.account import left_out
from tarazu.corpus.classes import label_origin, merged_spellings, read_labels, renamed_classes
from tarazu.corpus.columns import Columns, Names, as_list
from tarazu.corpus.damage import refuse_damaged_labels, refuse_damaged_rows, refuse_lost_letters
from tarazu.corpus.dates import timestamps
from tarazu.corpus.fields import FieldReader, count_filled, string_table, text_of
from tarazu.corpus.labels import class_names
from tarazu.corpus.leaks import refuse_leaking_columns
from tarazu.corpus.metadata import count_agencies, read_dates, read_ids, read_links, read_split
from tarazu.corpus.names import FIELD_NAMES, Setting, corpus_setting, ranked
from tarazu.corpus.records import Location, listing
from tarazu.corpus.scheme import LabelScheme
from tarazu.corpus.sources import Source, read_all_records, read_records
from tarazu.errors import InputError, naming
from tarazu.strings import one_array, strings_of
from tarazu.text.cleaning import join_lines
from tarazu.text.documents import fields_of

if TYPE_CHECKING:
    import pandas as pd

# Class names go into git, which must never get an article.
MAX_LABEL_LENGTH = 150


@dataclass(frozen=True)
class Corpus:
    """Labelled articles, with an account of how they were read.

    Attributes:
        rows: "row" (the place in the user's file), "label" and the text fields, as large_string.
            Then "date" (timestamp("s"), null where a row has none) if the file has dates, and
            "split" ("train", "validation" or "test") if one was asked for.
        skipped: The "row" and "reason" of everything that was left out. A reason quotes nothing
            from the file but class names.
        fill: How many of the file's rows have a value in each of its columns.
        agencies: Rows from each news agency, most first, where a column names it.
        columns: Where each field and the label came from, such as {"label": "path, level 2"}.
        merged_labels: The spellings of each class that was typed in more than one way.
        scheme: How the labels were read.
        references: For each of `rows`, the file's own "id" and its web "link", or "".
    """

    rows: pa.Table
    skipped: list[dict[str, str]]
    fill: dict[str, int]
    agencies: dict[str, int]
    columns: dict[str, str]
    merged_labels: dict[str, list[str]]
    scheme: LabelScheme
    references: pa.Table


def read_articles(
    path: Location,
    text: Names = None,
    label: str | None = None,
    label_level: int | None = None,
    *,
    known_in_advance: Names = None,
    date: str | bool | None = None,
    split: str | bool | None = None,
    classes: Mapping[Any, Any] | None = None,
    min_class_size: int = 1,
    setting: Setting = corpus_setting,
    spare_tags: bool = False,
) -> Corpus:
    """Read a labelled corpus. `read_corpus` describes the arguments that it shares.

    Args:
        setting: Gives what the user calls each argument, for messages.
        spare_tags: Whether to add a "tags" column even where `text` names none.
    """
    if not isinstance(min_class_size, int) or min_class_size < 1:
        raise InputError(f"{setting('min_class_size')} is a number of rows, 1 or more.")
    others = [name for name in (date, split) if isinstance(name, str)]
    batches = read_all_records(path, [*as_list(text), *as_list(label), *others])
    columns = Columns(batches)
    named = columns.named(text, setting("text"))
    label = columns.label(label, setting("label"), taken=named)
    spellings, level = read_labels(columns, label, label_level, setting)
    origin = label_origin(label, level)
    with naming(path):
        reader = FieldReader(named, label=label, setting=setting("text"))
    texts = read_fields(reader, columns)
    refuse_damaged_labels(columns.source, columns.rows, spellings)
    used = {field: ", ".join(names) for field, names in reader.sources.items()} | {"label": origin}

    spelt = class_names(Counter(spellings))
    typed = [spelt[spelling] for spelling in spellings]
    renamed = renamed_classes(Counter(typed), classes, setting("classes"))
    has_text = map(any, zip(*texts.values(), strict=True))
    reasons = [reason_to_skip(*row, renamed) for row in zip(has_text, typed, strict=True)]
    labels = [renamed[name] or "" for name in typed]
    sizes = Counter(name for name, reason in zip(labels, reasons, strict=True) if not reason)
    for at, name in enumerate(labels):
        if not reasons[at] and sizes[name] < min_class_size:
            reasons[at] = f'the class "{name}" has fewer than {min_class_size} rows'
    kept = [not reason for reason in reasons]
    if not any(kept):
        if sizes or None in renamed.values():
            raise InputError(
                f"{path}: every class is dropped. Check {setting('classes')} and"
                f" {setting('min_class_size')}."
            )
        raise InputError(
            f"{path}: no row has both text ({listing(chain(*reader.sources.values()))}) and a"
            f" label ({origin}). Check {setting('text')} and {setting('label')}."
        )

    labellings = [labels, typed] if classes else [labels]
    refuse_leaking_columns(
        columns,
        reader.sources,
        [[name * keep for name, keep in zip(names, kept, strict=True)] for names in labellings],
        known_in_advance,
        setting("known_in_advance"),
    )

    tags = ranked(FIELD_NAMES["tags"], (name for name in columns.names if name != label))
    if spare_tags and tags and not named:
        texts["tags"] = [text_of(cell, "tags") for cell in columns.cells(tags[0])]
    cells = {"row": columns.rows, "label": labels, **texts}
    rows = string_table({name: compress(values, kept) for name, values in cells.items()})
    dates, dated_by = read_dates(columns, date, setting("date"))
    if any(dates := list(compress(dates, kept))):
        rows, used["date"] = rows.append_column("date", timestamps(dates)), dated_by
    if split:
        subsets, used["split"] = read_split(columns, split, kept, setting("split"))
        rows = rows.append_column("split", strings_of(compress(subsets, kept)))
    references = {"id": read_ids(columns), "link": read_links(columns)}
    unread = chain.from_iterable(records.unread for records in batches)
    return Corpus(
        rows,
        _skipped([*unread, *zip(columns.rows, reasons, strict=True)]),
        {name: count_filled(columns.cells(name)) for name in columns.names},
        count_agencies(columns),
        used,
        merged_spellings(list(compress(spellings, kept)), spelt),
        LabelScheme(label, level, date, {k: v for k, v in sorted(renamed.items()) if k != v}),
        string_table({name: compress(values, kept) for name, values in references.items()}),
    )


def stream_articles(
    source: Source,
    text: Names = None,
    usual: Names = (),
    tell: Callable[[str], object] = lambda _: None,
    setting: str = "--text",
) -> Iterator[pa.Table]:
    """Every row in order, a batch at a time. No label is needed.

    Args:
        source: A file, a folder, or a stream such as standard input.
        text: The only columns to read. Without them, fields are found by their usual names.
        usual: The columns that a model was trained on. They are read in rows that have them.
        tell: Hears which columns are read, and what was passed over.
        setting: What messages call `text`.

    Yields:
        Tables of "id" (the file's own, or else the row's place) and the text fields.
    """
    reader = None
    with closing(read_records(source, [*as_list(text), *as_list(usual)], prose=True)) as batches:
        for records in batches:
            columns, is_first = Columns([records]), reader is None
            reader = reader or FieldReader(columns.named(text, setting), usual, setting=setting)
            earlier = reader.sources
            refuse_damaged_rows(records.source, records.rows, texts := reader.read(records))
            if is_first:
                reader.require_text(columns)
                refuse_lost_letters(records.source, texts)
            if reader.sources != earlier:
                tell(f"Reading {listing(chain(*reader.sources.values()))}.")
            if records.note:
                tell(records.note)
            if records.unread:
                tell(left_out(_skipped(records.unread)))
            ids = [own or row for own, row in zip(read_ids(columns), records.rows, strict=True)]
            yield string_table({"id": ids, **texts})


def read_corpus(
    path: Location,
    text: Names = None,
    label: str | None = None,
    label_level: int | None = None,
    *,
    known_in_advance: Names = None,
    date: str | bool | None = None,
    split: str | bool | None = None,
    classes: Mapping[Any, Any] | None = None,
    min_class_size: int = 1,
) -> "pd.DataFrame":
    """Read a labelled corpus. Columns that are not named are found by their usual names.

    Args:
        path: A file or a folder.
        text: The column or columns of text. Tags are text only if named here.
        label: The column of labels.
        label_level: The level of a breadcrumb that is the class: 1 is the first, -1 the last.
        known_in_advance: Columns that may give the label away, as new articles have them too.
        date: The column of dates, or False to read none.
        split: The column of the corpus's own split, or True to find it in a usual column or in
            the names of files and folders.
        classes: Old class names to new ones. None as the new name drops the class.
        min_class_size: Classes with fewer rows, after merging, are dropped.

    Returns:
        One row for each article: "text" (its fields, one to a line), "label", "row" and each
        field, then "date" and "split" where there are any. `attrs["skipped"]` lists the rows that
        were left out, and `attrs["columns"]` says where each field came from.
    """
    corpus = read_articles(**locals(), spare_tags=True)  # so far, those are just the arguments
    rows = corpus.rows
    read = [one_array(rows[field]) for field in fields_of(rows) if field in corpus.columns]
    table = rows.select(["label", "row", *rows.column_names[2:]])
    frame = table.add_column(0, "text", join_lines(read)).to_pandas()
    frame.attrs = {
        "skipped": corpus.skipped,
        "columns": corpus.columns,
        "text": as_list(text),
        "scheme": asdict(corpus.scheme),
        "known_in_advance": as_list(known_in_advance),
    }
    return frame


def read_fields(reader: FieldReader, columns: Columns) -> dict[str, list[str]]:
    """Each field's text in every row of every batch."""
    read = [(reader.read(records), len(records.rows)) for records in columns.batches]
    reader.require_text(columns)
    texts = {
        field: [text for batch, rows in read for text in batch.get(field, [""] * rows)]
        for field in reader.sources
    }
    refuse_damaged_rows(columns.source, columns.rows, texts)
    refuse_lost_letters(columns.source, texts)
    return texts


def _skipped(places: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"row": row, "reason": reason} for row, reason in places if reason]


def reason_to_skip(has_text: bool, label: str, renamed: Mapping[str, str | None]) -> str:
    """Why a row with this label, as typed, is left out, or "" if it is not."""
    if len(label) > MAX_LABEL_LENGTH:
        return f"a label of over {MAX_LABEL_LENGTH} characters, as if its cells had shifted"
    if not has_text:
        return "no text" if label else "no text and no label"
    if renamed[label] is None:
        return f'the class "{label}" is dropped'
    return "" if label else "no label"
