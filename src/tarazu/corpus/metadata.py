"""What a corpus says of its rows beside text and label: dates, split, agencies, ids, links."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from tarazu.corpus.columns import Columns
from tarazu.corpus.dates import parse_dates
from tarazu.corpus.fields import count_filled
from tarazu.corpus.labels import class_names
from tarazu.corpus.names import (
    AGENCY_NAMES,
    DATE_NAMES,
    ID_NAMES,
    LINK_NAMES,
    SPLIT_NAMES,
    SUBSET_NAMES,
    name_key,
    ranked,
)
from tarazu.corpus.records import cell_text, listing
from tarazu.errors import InputError

_TABLE_ROW = re.compile(r":\d+$")
_ANYTHING = re.compile(r"(?s).+")
# Any other scheme, such as javascript: or file:, would act on the machine of whoever follows it.
_WEB_LINK = re.compile(r"(?ai)https?://[^\s/\\][^\x00-\x1f]{0,2000}")
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


def read_dates(
    columns: Columns, named: str | bool | None, setting: str
) -> tuple[list[datetime | None], str]:
    """Every row's date, and a note of the columns that gave them: "" if there are no dates.

    `named` is a column, None to take each row's first date under a usual name, or False for none.
    """
    if named is False:
        return [], ""
    is_named = named not in (None, True)
    names = [columns.one(str(named), setting)] if is_named else columns.ranked(DATE_NAMES)
    dates: list[datetime | None] = [None] * len(columns.rows)
    used = []
    for name in names:
        cells = columns.cells(name)
        if not count_filled([cell for cell, date in zip(cells, dates, strict=True) if not date]):
            continue
        try:
            found = parse_dates(cells)
        except InputError as error:
            raise InputError(
                f"{columns.source}: in {listing([name])}, {error}. Write the year first and in"
                f" full, or read no dates by setting {setting} to false."
            ) from error
        # Among other values, a few that look like dates are chance.
        if any(found) and (is_named or 10 * count_filled(found) >= count_filled(cells)):
            dates = [date or other for date, other in zip(dates, found, strict=True)]
            used.append(name)
    if named and not used:
        what = f"{listing(names)} holds no" if is_named else "no column plainly holds a"
        raise columns.missing(f"{what} date such as 2018-07-18 or ۱۳۹۷/۰۴/۲۷", setting)
    return dates, ", ".join(used)


def read_split(
    columns: Columns, named: str | bool, kept: Sequence[bool], setting: str
) -> tuple[list[str], str]:
    """Every row's subset ("train", "validation" or "test"), and a note of where it came from.

    `named` is a column, or True for one with a usual name or else the names of files and folders.
    Only rows that are `kept` must have a subset.
    """
    names = columns.ranked(SPLIT_NAMES) if named is True else [columns.one(str(named), setting)]
    for name in names:
        values = list(map(cell_text, columns.cells(name)))
        subsets = [SUBSET_NAMES.get(name_key(value), "") for value in values]
        if any(subsets) or named is not True:
            origin, fault = name, f"{listing([name])} holds"
            break
    else:
        values, subsets = columns.rows, list(map(_subset_of_place, columns.rows))
        origin, fault = "file and folder names", "it lies in"
        if not any(subsets):
            raise columns.missing(
                "no column, file or folder is named for train, dev and test rows", setting
            )
    for row, value, subset, keep in zip(columns.rows, values, subsets, kept, strict=True):
        if keep and not subset:
            raise InputError(
                f"{columns.source}, row {row}: {fault} {listing([value])}, which is not train,"
                f" dev or test. Mend it, or choose another column with {setting}."
            )
    return subsets, origin


def _subset_of_place(place: str) -> str:
    """From the outermost folder, table or sheet that names one, as "news_train.csv" does."""
    *folders, file = place.split("/")
    parts = [[name_key(folder)] for folder in folders]
    if _TABLE_ROW.search(file):  # a document's own name may be a headline
        parts.append(list(map(name_key, _NOT_A_LETTER.split(file))))
    parts += [list(map(name_key, _NOT_A_LETTER.split(folder))) for folder in folders[:1]]
    for words in parts:
        if len(found := {SUBSET_NAMES[word] for word in words if word in SUBSET_NAMES}) == 1:
            return found.pop()
    return ""


def count_agencies(columns: Columns) -> dict[str, int]:
    """The rows of each news agency, most first, where a column names it."""
    if not (names := ranked(AGENCY_NAMES, columns.names)):
        return {}
    typed = Counter(map(cell_text, columns.cells(names[0])))
    rows: Counter[str] = Counter()
    for spelling, agency in class_names(typed).items():
        rows[agency] += typed[spelling]
    return {agency: rows[agency] for agency in sorted(rows, key=lambda a: (-rows[a], a)) if agency}


def read_ids(columns: Columns) -> list[str]:
    """Every row's id as the file has it, or "" where it has none."""
    return _first_matches(columns, ID_NAMES, _ANYTHING)


def read_links(columns: Columns) -> list[str]:
    """Every row's http or https address, or "" where it has none."""
    return _first_matches(columns, LINK_NAMES, _WEB_LINK)


def _first_matches(columns: Columns, ranks: Mapping[str, int], form: re.Pattern[str]) -> list[str]:
    """Each row's first cell of that `form`, among the columns with a name in `ranks`."""
    found = [""] * len(columns.rows)
    for name in reversed(ranked(ranks, columns.names)):
        cells = (cell_text(cell).strip() for cell in columns.cells(name))
        found = [new if form.fullmatch(new) else old for new, old in zip(cells, found, strict=True)]
    return found
