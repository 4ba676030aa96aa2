"""Dates as publishers write them, Jalali or Gregorian, with words and a time around them."""

import html
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from tarazu.corpus.records import Cells, cell_text, listing
from tarazu.corpus.tags import parse_literal
from tarazu.errors import InputError

_JALALI_YEARS, _GREGORIAN_YEARS = range(1250, 1500), range(1800, 2200)
_EPOCH, _SPREADSHEET_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
_LONGEST = 200

_JALALI_MONTHS = (
    "فروردین حمل, اردیبهشت ثور, خرداد جوزا, تیر سرطان, مرداد امرداد اسد, شهریور سنبله, مهر میزان,"
    " آبان ابان عقرب, آذر اذر قوس, دی جدی, بهمن دلو, اسفند حوت"
)
_GREGORIAN_MONTHS = (
    "january jan ژانویه, february feb فوریه, march mar مارس, april apr آوریل آپریل, may مه می,"
    " june jun ژوئن, july jul ژوئیه ژوییه جولای, august aug اوت آگوست, september sep sept سپتامبر,"
    " october oct اکتبر, november nov نوامبر, december dec دسامبر"
)
# Each name's month, and whether it is Jalali.
_MONTHS = {
    name: (number, months is _JALALI_MONTHS)
    for months in (_JALALI_MONTHS, _GREGORIAN_MONTHS)
    for number, names in enumerate(months.split(","), 1)
    for name in names.split()
}
_MONTH = "(?P<month>" + "|".join(sorted(_MONTHS, key=len, reverse=True)) + ")"
_DAY, _GAP = r"(?P<day>\d\d?)(?:st|nd|rd|th|ام)?", r"[\s,،./-]*"
_DAY_FIRST = re.compile(
    rf"(?<!\d){_DAY}{_GAP}{_MONTH}(?: ?ماه)?(?: سال)?{_GAP}(?P<year>\d{{4}}|\d\d)(?!\d)"
)
_YEAR_FIRST = re.compile(rf"(?<!\d)(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)")
_MONTH_FIRST = re.compile(rf"\b{_MONTH}{_GAP}{_DAY}[\s,،]+(?P<year>\d{{4}})(?!\d)")
_NUMERIC = re.compile(r"(?<!\d)(\d{1,4}) ?([/.-]) ?(\d\d?) ?\2 ?(\d{1,4})(?!\d)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_TIME = re.compile(
    r"(?<!\d)(\d\d?):(\d\d?)(?::(\d\d?)(?:\.\d+)?)?"
    r"(?: ?([ap])\.?m\b| ?([قب])(?:\.|بل از|عد از) ?ظ)?"
    r"(?:(?: ?gmt| )?(?P<offset>[+-][01]\d):?(00|30|45)(?![\d/.-]))?"
)
_RFC_822 = re.compile(r"(\w{3}, )?\d\d? [a-z]{3} \d+ [\d:]+ (\w+|[+-]\d{4})", re.ASCII)
# A Jalali year in full or as 97/04/27, or the name of a Jalali month.
_JALALI_DATE = re.compile(
    r"(?<![\d.])1[34]\d\d(\d{4})?(?!\d)|(?<![\d/:-])[4-9]\d/\d\d?/|"
    + "|".join(_JALALI_MONTHS.replace(",", "").split())
)
_FOLDED = str.maketrans(
    "۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩يىك٫_\u200c\u200e\u200f", "0123456789" * 2 + "ییک/-   "
)

type Readings = dict[str, datetime]  # by the order of the parts, or under "" where that is plain


def parse_dates(cells: Cells) -> list[datetime | None]:
    """Each cell's moment, or None where it holds none. One with a time zone is given in UTC.

    The column settles what 03/04/2018 means: it is the order in which all of its dates are valid.
    Where it does not, an InputError says so.
    """
    texts = list(map(_text, cells))
    readings = {text: _readings(text) for text in dict.fromkeys(texts)}
    ordered = [found for found in readings.values() if found and "" not in found]
    orders = set.intersection(*map(set, ordered)) if ordered else set()
    moments: dict[str, datetime | None] = {}
    for text, found in readings.items():
        possible = {found[order] for order in found.keys() & orders or found}
        if len(possible) > 1:
            days = " or ".join(f"{moment:%Y-%m-%d}" for moment in sorted(possible))
            raise InputError(f"{listing([text])} could be {days}, and the other rows do not tell")
        moments[text] = possible.pop() if possible else None
    return [moments[text] for text in texts]


def timestamps(moments: Sequence[datetime | None]) -> pa.Array:
    """A timestamp("s") array, made without importing pandas."""
    second = timedelta(seconds=1)
    seconds = np.array([((moment or _EPOCH) - _EPOCH) // second for moment in moments], np.int64)
    valid = np.packbits(np.array([m is not None for m in moments], bool), bitorder="little")
    buffers = [pa.py_buffer(valid), pa.py_buffer(seconds)]
    return pa.Array.from_buffers(pa.timestamp("s"), len(seconds), buffers)


def months_of(moments: Sequence[datetime | None], cells: Cells) -> list[str]:
    """Each moment's month, such as "2018-07", or "" for None. It is Jalali if most `cells` are."""
    import jdatetime

    texts = [_folded(text) for text in map(_text, cells[:: len(cells) // 200 + 1]) if text]
    is_jalali = 2 * sum(bool(_JALALI_DATE.search(text)) for text in texts) > len(texts)

    @cache
    def month_of(day: date) -> str:
        shown = jdatetime.date.fromgregorian(date=day) if is_jalali else day
        return f"{shown.year}-{shown.month:02}"

    return [month_of(moment.date()) if moment else "" for moment in moments]


def _text(cell: Any) -> str:
    cell = parse_literal(cell)
    while isinstance(cell, dict) and len(cell) == 1:  # MongoDB's {"$date": ...}
        (cell,) = cell.values()
    return cell_text(cell)[:_LONGEST]


def _folded(text: str) -> str:
    return " ".join(html.unescape(text).translate(_FOLDED).lower().split())


def _readings(text: str) -> Readings:
    text = _folded(text)
    try:
        if moment := _standard(text):
            return {"": moment}
        clock = _TIME.search(text)
        time = _time_of_day(clock) if clock else timedelta()
        return {order: day + time for order, day in _days(_TIME.sub(" ", text, 1)).items()}
    except OverflowError:
        return {}


def _standard(text: str) -> datetime | None:
    """A bare number, ISO 8601 or RFC 822."""
    if (compact := _COMPACT.fullmatch(text)) and (day := _day(*compact.groups()[:3])):
        hours, minutes, seconds = (int(part or 0) for part in compact.groups()[3:])
        return day + timedelta(hours=hours, minutes=minutes, seconds=seconds)
    if _NUMBER.fullmatch(text):
        if 20_000 <= (number := float(text)) < 80_000:  # days, from 1954 to 2119
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        # Unix time from 1973 to 2096, in seconds down to nanoseconds.
        unix = (number / unit for unit in (1, 1e3, 1e6, 1e9))
        return next((_EPOCH + timedelta(seconds=int(s)) for s in unix if 1e8 <= s < 4e9), None)
    parse = parsedate_to_datetime if _RFC_822.fullmatch(text) else datetime.fromisoformat
    with suppress(ValueError):
        moment = parse(text.upper())
        if moment.year in _GREGORIAN_YEARS:
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


def _time_of_day(clock: re.Match[str]) -> timedelta:
    hours, minutes, seconds = (int(part or 0) for part in clock.groups()[:3])
    if half := clock[4] or clock[5]:
        hours = hours % 12 + 12 * (half in "pب")
    if offset := clock["offset"]:
        hours, minutes = hours - int(offset), minutes - int(offset[0] + clock[7])
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _days(text: str) -> Readings:
    days = {}
    if named := _DAY_FIRST.search(text) or _MONTH_FIRST.search(text) or _YEAR_FIRST.search(text):
        month, is_jalali = _MONTHS[named["month"]]
        days[""] = _day(named["year"], str(month), named["day"], is_jalali)
    elif numeric := _NUMERIC.search(text):
        first, _, middle, last = numeric.groups()
        if len(first) == 4:
            days[""] = _day(first, middle, last)
        elif int(last) in _JALALI_YEARS:
            days[""] = _day(last, middle, first)
        else:
            days = {"dmy": _day(last, middle, first), "mdy": _day(last, first, middle)}
            if len(last) <= 2:  # a short year that comes first is Jalali, as in 97/04/27
                days["ymd"] = _day(first, middle, last, is_jalali=True)
    return {order: day for order, day in days.items() if day}


@cache
def _day(year: str, month: str, day: str, is_jalali: bool = False) -> datetime | None:
    """Midnight of that day, if there is one. A full year shows its own calendar."""
    number = int(year)
    if len(year) == 2:
        number += (1300 if is_jalali else 1900) + 100 * (number < 50)
    with suppress(ValueError):
        if number in _JALALI_YEARS:
            import jdatetime

            found: date = jdatetime.date(number, int(month), int(day)).togregorian()
            return datetime(found.year, found.month, found.day)
        if number in _GREGORIAN_YEARS and not is_jalali:
            return datetime(number, int(month), int(day))
    return None
