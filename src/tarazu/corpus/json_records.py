"""JSON Lines, one line at a time, and the shapes that a table takes in a whole JSON document."""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from typing import Any

from tarazu.corpus.decoding import TextFile
from tarazu.corpus.header import grid_records
from tarazu.corpus.names import DATA_NAMES, FIELD_NAMES, name_key
from tarazu.corpus.records import Records, dict_records, in_batches, listing
from tarazu.errors import InputError

MAX_NESTING = 100
MAX_KEYS = 10_000

_DECODER = json.JSONDecoder(strict=False)  # scrapers leave raw tabs in strings
# A comment or a code fence above the JSON is then an error, and never a line of prose.
_OPENING = re.compile(r'\s*((//|#|```).*\n\s*)?((\[\s*)?\{\s*["\'}]|\[\s*(\[\s*)?"|\[\s*\]\s*$)')
_GAP = re.compile(r"[\s\ufeff]*")  # joined files keep their byte order marks
_CONTAINERS = (dict, list)

type Entry = tuple[str, Any, int]  # a value's place, the value, and its length in the file


def looks_like_json(sample: str) -> bool:
    """Whether `sample` is the start of a JSON object, or of an array of objects or strings."""
    return bool(_OPENING.match(sample))


def is_json_lines(sample: str, by_line: bool) -> bool:
    """Whether the JSON in `sample` has a row to a line. `by_line` is what its name promises."""
    first, _, rest = sample.lstrip().partition("\n")
    promised = by_line and bool(re.match(r'\{ *"|"', first))
    return promised or (
        first.startswith("{") and first.rstrip().endswith("}") and bool(rest.strip())
    )


def json_records(file: TextFile, expected: frozenset[str], by_line: bool) -> Iterator[Records]:
    """Read `file` in batches, as JSON Lines or as one document, whichever its first line shows."""
    if is_json_lines(file.sample, by_line):
        return _records(_lines(file), file.source)
    values = list(_values(file.read(), file.source))
    if len(values) > 1:
        return _records(_flattened(values), file.source)
    return _document_records(values[0][1] if values else [], file.source, expected)


def parsed_records(rows: list[Any], source: str) -> Generator[Records]:
    """Batches of the strings and objects of a JSON array, whose places count from 1."""
    yield from _records(((str(n), row, 0) for n, row in enumerate(rows, 1)), source)


def _lines(file: TextFile) -> Iterator[Entry]:
    for number, line in enumerate(file.lines(), 1):
        try:
            value, end = _DECODER.raw_decode(line)
        except (ValueError, RecursionError):
            end = 0
        if end and line[end:] == "\n":  # nearly every line, so it skips the general way
            yield str(number), value, end
        else:
            yield from _values(line, file.source, number)


def _values(text: str, source: str, line: int = 1) -> Iterator[Entry]:
    """Each of the JSON values that follow one another in `text`, which starts at `line`."""
    counted = end = 0
    while (start := _GAP.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _broken(error, source, line, start) from error
        except RecursionError:
            raise _too_deep(f"{source}, line {line}") from None
        except ValueError as error:
            raise InputError(f"{source}, line {line}: holds a number too long to read.") from error
        yield str(line), value, end - start


def _broken(error: json.JSONDecodeError, source: str, line: int, start: int) -> InputError:
    end = len(error.doc.rstrip())
    line += error.doc.count("\n", start, min(error.pos, end))
    # The error points at the start of the string, escape or word that the end of the text cut.
    if error.msg.startswith("Unterminated") or re.fullmatch(
        r"\\?[\w.+-]*", error.doc[error.pos : end]
    ):
        cause = "the JSON stops before it is complete, so it is cut off"
    else:
        cause = f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
    return InputError(f"{source}, line {line}: {cause}. Mend that line, or export the file again.")


def _too_deep(place: str) -> InputError:
    return InputError(f"{place}: nested past the limit of {MAX_NESTING} levels. Flatten it.")


def _flattened(values: list[Entry]) -> Iterator[Entry]:
    """Values laid end to end, of which an array is a page of rows."""
    for place, value, length in values:
        if isinstance(value, list) and all(isinstance(row, dict) for row in value):
            yield from ((f"{place}:{n}", row, 0) for n, row in enumerate(value, 1))
        else:
            yield place, value, length


def _document_records(document: Any, source: str, expected: frozenset[str]) -> Iterator[Records]:
    if _nests_too_deep([document]):
        raise _too_deep(source)
    rows = _rows_in(document, source, expected)
    if rows and all(isinstance(row, list) for row in rows):
        return grid_records(enumerate(rows, 1), source, expected)
    return parsed_records(rows, source)


def _rows_in(document: Any, source: str, expected: frozenset[str]) -> list[Any]:
    """The rows of an array, of a wrapper around one, or of one of pandas's layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    keys = {name_key(key) for key, value in document.items() if isinstance(value, str)}
    if not keys.isdisjoint(FIELD_NAMES["body"].keys() - {"message", "comment"}):
        return [document]
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [names, *rows]
        case {"messages": [{"text_entities": _} | {"type": "message" | "service"}, *_] as posts}:
            return list(map(_telegram_post, posts))
    if columns := _columns_as_rows(document, expected):
        return columns
    arrays = dict(_arrays_of_objects(document))
    likely = [key for key, rows in arrays.items() if expected & set(map(name_key, rows[0]))]
    if len(arrays) > 1 and len({frozenset(arrays[key][0]) for key in likely}) != 1:
        raise InputError(
            f"{source}: holds several tables ({listing(arrays)}). Save the one to read on its own."
        )
    if likely or (arrays and not keys & expected):
        return list(chain.from_iterable(arrays[key] for key in likely or arrays))
    values = list(document.values())
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    by_id = values and all(isinstance(value, dict) for value in values)
    return values if by_id else [document]


def _telegram_post(post: Any) -> Any:
    """Less the second copy of its text. A notice such as "channel created" has no text."""
    if not isinstance(post, dict):
        return post
    if post.get("type") == "service":
        return {"id": post.get("id"), "text": ""}
    return {key: value for key, value in post.items() if key != "text_entities"}


def _columns_as_rows(document: dict[str, Any], expected: frozenset[str]) -> list[dict[str, Any]]:
    """The rows of {"text": [...], "label": [...]}, or of the same with cells keyed by row."""
    columns = [dict(enumerate(c)) if isinstance(c, list) else c for c in document.values()]
    if len(columns) < 2 or expected.isdisjoint(map(name_key, document)):
        return []
    if not all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        return []
    return [dict(zip(document, (c[row] for c in columns), strict=True)) for row in columns[0]]


def _arrays_of_objects(document: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if name_key(key) in DATA_NAMES:
            continue
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield key, value
        elif isinstance(value, dict) and not key.isdigit():
            yield from ((f"{key}.{inner}", rows) for inner, rows in _arrays_of_objects(value))


def _records(entries: Iterable[Entry], source: str) -> Iterator[Records]:
    names: dict[str, None] = {}
    for batch in in_batches(entries, lambda entry: entry[2]):
        rows = [_as_row(value, source, place) for place, value, _ in batch]
        if _nests_too_deep(rows):
            place = next(place for place, value, _ in batch if _nests_too_deep([value]))
            raise _too_deep(f"{source}, row {place}")
        names = names | dict.fromkeys(chain.from_iterable(rows))
        if len(names) > MAX_KEYS:
            raise InputError(
                f"{source}, row {batch[-1][0]}: the rows up to here pass the limit of"
                f" {MAX_KEYS:,} different keys. Give every row the same keys."
            )
        places = (place for place, _, _ in batch)
        yield dict_records(source, list(zip(places, rows, strict=True)), names)


def _as_row(value: Any, source: str, place: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if value is None or isinstance(value, str):
        return {"text": value} if value is not None else {}
    raise InputError(f'{source}, row {place}: not a JSON object. Write it as {{"text": ...}}.')


def _nests_too_deep(values: list[Any]) -> bool:
    level = [value for value in values if type(value) in _CONTAINERS]
    for _ in range(MAX_NESTING):
        level = [
            inner
            for value in level
            for inner in (value.values() if type(value) is dict else value)
            if type(inner) in _CONTAINERS
        ]
    return bool(level)
