"""Records to the columns of an articles table."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from tarazu.corpus.columns import column
from tarazu.corpus.records import MAX_CHARACTERS, Records, cell_text, too_long
from tarazu.corpus.tags import tags_text
from tarazu.errors import InputError
from tarazu.strings import strings_of

_MARK_INSIDE_WORD = re.compile(r"[ا-ی]\?(?=[ا-ی])")  # Persian asks with another sign.


def field_texts(records: Records, fields: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Each field's text in every row: that of its source columns, one after another."""
    texts = {}
    for field, names in fields.items():
        as_text = tags_text if field == "tags" else cell_text
        parts = [[as_text(cell).strip() for cell in column(records, name)] for name in names]
        texts[field] = parts[0] if len(parts) == 1 else joined(parts)
        longest = max(texts[field], key=len, default="")
        if len(longest) > MAX_CHARACTERS:
            raise too_long(f"{records.source}, row {records.rows[texts[field].index(longest)]}")
    return texts


def refuse_lost_letters(records: Records, fields: Mapping[str, Sequence[str]]) -> None:
    """Refuse text that was saved in an encoding which lacks its letters."""
    names = (name for names in fields.values() for name in names)
    rows = joined([cell_text(cell)[:1000] for cell in column(records, n)[:100]] for n in names)
    if 2 * sum(map(_has_lost_letters, rows)) > len(rows):
        raise InputError(
            f"{records.source}: its letters have turned into question marks, as they do in an"
            " encoding that lacks them. Export it again as UTF-8: in Excel, as CSV UTF-8 or .xlsx."
        )


def _has_lost_letters(text: str) -> bool:
    mostly_marks = text.count("?") > max(len(text) / 2, 5)
    return mostly_marks or len(_MARK_INSIDE_WORD.findall(text)) > 2


def joined(columns: Iterable[Sequence[str]]) -> list[str]:
    return ["\n".join(filter(None, parts)) for parts in zip(*columns, strict=True)]


def string_table(columns: Mapping[str, Iterable[str]]) -> pa.Table:
    return pa.Table.from_arrays(list(map(strings_of, columns.values())), list(columns))
