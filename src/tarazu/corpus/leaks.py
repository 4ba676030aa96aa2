"""Target leakage: a column of text that gives the label away.

Such a column either *names* the row's class, as a tag or a breadcrumb does, or holds a *code* for
it: a short value, such as "sport" in an address, that marks one class and no other. Topical words
mark classes too, but each class has many of them, and none is its usual value.
"""

import heapq
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from statistics import median
from urllib.parse import unquote

from tarazu.corpus.columns import Columns, Names, as_list, role_of
from tarazu.corpus.fields import text_of, without_joined_fields
from tarazu.corpus.labels import class_key
from tarazu.corpus.names import FIELD_NAMES, last_key, name_key, name_keys
from tarazu.corpus.records import listing
from tarazu.errors import InputError

_MOST_ROWS = 3000  # enough to know a share to within 0.02
_MOST_PROSE = 200  # titles and bodies are slower to check, and must give away far more
_LEAST_SHARE = 0.15  # of all rows, whose label must be given away
_LEAST_PROSE_SHARE = 0.5  # the same for titles and bodies, which may honestly open with "Photo:"
_PRECISION = 0.9  # of a code: the share of its rows that are in its class
_CHANCE = 0.002
_LONGEST_CELL = 30  # words, in a column that is not prose
_EDGE_CHARACTERS = 600  # at each end of prose, with room for markup

_LEVEL_GAP = re.compile(r"[\n|»›>]")  # a class's own name may hold any other sign
_PART_GAP = re.compile(r"[\n,،;؛|/\\»«›→>:#@=?()\[\]{}\"'.!]| [-–—] |&nbsp;")
_WORD_GAP = re.compile(r"[\s_&-]+")
_DESK = re.compile(r"^(سرویس|گروه|اخبار|خبرهای|بخش) | (news|desk|section)$", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_PAST_EDGE_WORDS = re.compile(r"(?s)\A(\s*(?:\S+\s*){0,12}).*")
_ADDRESS_GAP = re.compile(r"[/?=&#.]")
_ADDRESS = re.compile(r"\S*/\S*")

type Rows = Sequence[tuple[set[str], str]]  # each one's values and class
type Codes = dict[tuple[str, str], int]  # the rows of each (class, value)


def refuse_leaking_columns(
    columns: Columns,
    sources: Mapping[str, Sequence[str]],
    labellings: Sequence[Sequence[str]],
    known_in_advance: Names,
    setting: str,
) -> None:
    """Raise an InputError, with the evidence, if a column that is read gives the label away.

    Args:
        columns: The table.
        sources: The columns that each field is read from.
        labellings: One or more (n_rows,) lists of classes, with "" for a row that is left out.
        known_in_advance: Columns, or fields, that new articles have too.
        setting: What the user calls `known_in_advance`.
    """
    known = name_keys(",".join(as_list(known_in_advance)))
    fields = {name: field for field, names in sources.items() for name in names}
    cells = {name: columns.cells(name) for name in fields}
    if "text" in cells and len(cells) > 1:
        cells["text"] = list(without_joined_fields(columns.as_records(), leave_body=True))
    # Distinct rows, chosen by a hash so that neither repeats nor their order count.
    starts = (
        [f"{text[:100]}{len(text)}" for text in map(str, column)] for column in cells.values()
    )
    rows = zip(labellings[0], *starts, strict=True)
    hashes = {_hash(row): at for at, row in enumerate(rows) if row[0]}
    sample = [hashes[value] for value in heapq.nsmallest(_MOST_ROWS, hashes)]
    for name, field in fields.items():
        if name_key(name) in known or field in known:
            continue
        texts = [text_of(cells[name][at], field) for at in sample]
        for labels in labellings:
            if evidence := _evidence(name, texts, [labels[at] for at in sample]):
                raise InputError(
                    f"{columns.source}: {listing([name])} gives the label away: {evidence}. Scores"
                    " would not hold on articles without it. Leave it out of the text or, if new"
                    f" articles will have it before they have a label, name it in {setting}."
                )


def _hash(row: Sequence[str]) -> int:
    return zlib.crc32("\n".join(row).encode(errors="replace"))


def _evidence(name: str, texts: Sequence[str], labels: Sequence[str]) -> str:
    """How the column gives the label away, or "" if it does not."""
    sizes = Counter(labels)
    filled = [row for row in zip(texts, labels, strict=True) if row[0]]
    if not filled or len(sizes) < 2:
        return ""

    def values(of: Callable[[str], set[str]]) -> Rows:
        return [(of(text), label) for text, label in filled]

    def in_prose(parts_of: Callable[[str], set[str]]) -> str:
        rows = list(zip(map(parts_of, texts[:_MOST_PROSE]), labels, strict=False))
        return _by_name(rows, Counter(labels[:_MOST_PROSE]), _LEAST_PROSE_SHARE)

    field = role_of(name)
    words = median(len(text.split(maxsplit=_LONGEST_CELL)) for text, _ in filled)
    if last_key(name) in FIELD_NAMES["body"] or (field != "tags" and words > _LONGEST_CELL):
        return in_prose(_edge_parts)
    parts = values(_parts)
    if field == "title":
        return in_prose(_parts) or _by_usual_code(parts, sizes, _LEAST_PROSE_SHARE * len(texts))
    evidence = _by_name(parts, sizes, _LEAST_SHARE) or _by_usual_code(parts, sizes)
    if field in ("tags", "rutitr") or words == 1:
        evidence = evidence or _by_usual_code(values(_words), sizes)
    if field == "tags":
        return evidence
    # Neither an address nor a whole cell is topical, so each subsection's code counts too.
    steps, wholes = values(_address_parts), values(lambda text: {text})
    return (
        evidence
        or _by_codes(steps, _codes(steps, sizes, fewest=3), sizes, 0)
        or _by_codes(wholes, _codes(wholes, sizes, fewest=3), sizes, len(filled) / 2)
    )


def _parts(text: str) -> set[str]:
    """The tags, the levels of a path, or the clauses, that are short enough to be a name."""
    text = unquote(text)
    parts = map(str.strip, {*_LEVEL_GAP.split(text), *_PART_GAP.split(text)})
    return {part for part in parts if part and len(part.split(maxsplit=6)) <= 6}


def _edge_parts(text: str) -> set[str]:
    """Those of the first and last words of prose, where a breadcrumb or a hashtag would stand."""
    start, end = (
        _TAG.sub("\n", end) for end in (text[:_EDGE_CHARACTERS], text[-_EDGE_CHARACTERS:])
    )
    first, last = (_PAST_EDGE_WORDS.sub(r"\1", text) for text in (start, end[::-1]))
    return _parts(f"{first}\n{last[::-1]}")


def _address_parts(text: str) -> set[str]:
    """The hosts, folders and query values of an address. Any other text has none."""
    return set(_ADDRESS_GAP.split(unquote(text))) - {""} if _ADDRESS.fullmatch(text) else set()


def _words(text: str) -> set[str]:
    return set(_WORD_GAP.split(_PART_GAP.sub(" ", unquote(text)))) - {""}


@lru_cache(maxsize=1 << 14)
def _name_key(text: str) -> str:
    return class_key(_DESK.sub("", _WORD_GAP.sub(" ", text)) or text)


def _by_name(rows: Rows, sizes: Counter[str], least_share: float) -> str:
    """Evidence that rows name their own class far more often than chance: a kappa over 0.5."""
    total = sizes.total()
    classes = {_name_key(label): label for label in sorted(sizes)}
    own: Counter[str] = Counter()
    naming, by_chance = 0, 0.0
    for values, label in rows:
        if named := {classes[key] for key in map(_name_key, values) if key in classes}:
            naming += 1
            own[label] += label in named
            by_chance += sum(sizes[name] for name in named) / total
    # One class's name may be a topic, and a number may be a page, so those take more rows to tell.
    fewest = 20 if len(+own) < 2 or any(len(name) < 2 or name.isdigit() for name in own) else 3
    if own.total() < max(least_share * total, fewest) or 2 * own.total() <= naming + by_chance:
        return ""
    share, examples = own.total() / total, listing(name for name, _ in (+own).most_common(2))
    return f"in {share:.0%} of the rows it holds the row's own class, such as {examples}"


def _codes(rows: Rows, sizes: Counter[str], fewest: int) -> Codes:
    """The values that `fewest` rows of one class hold, and that are ten times rarer outside it."""
    counts = Counter((label, value) for values, label in rows for value in values)
    anywhere = Counter(value for values, _ in rows for value in values)
    total = sizes.total()
    # A tiny file's classes have fewer rows than that, so there each of them must hold the value.
    is_tiny = total < fewest * len(sizes)
    least = {label: max(2, min(fewest, n)) if is_tiny else fewest for label, n in sizes.items()}
    return {
        (label, value): inside
        for (label, value), inside in counts.items()
        if inside >= max(least[label], _PRECISION * anywhere[value])
        and inside * (total - sizes[label]) >= 10 * (anywhere[value] - inside) * sizes[label]
    }


def _commonest(codes: Codes) -> dict[str, str]:
    return dict(sorted(codes, key=lambda code: (codes[code], code)))


def _by_usual_code(rows: Rows, sizes: Counter[str], least: float = 0) -> str:
    """Evidence that most classes have one dominant code.

    It must be three times as common as any other code in the rows of its class that lack it.
    """
    codes = _codes(rows, sizes, fewest=5)
    best = _commonest(codes)
    rivals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for values, label in rows:
        if label in best and best[label] not in values:
            rivals[label].update(value for value in values if (label, value) in codes)
    usual = {
        (label, value): codes[label, value]
        for label, value in best.items()
        if codes[label, value] >= 3 * max(rivals[label].values(), default=0)
    }
    if 2 * sum(sizes[label] for label, _ in usual) <= sizes.total():
        return ""
    # A dominant topic can pass for a code in a few classes, so fewer codes must cover more rows.
    return _by_codes(rows, usual, sizes, max(least, 1.5 * len(rows) / len(usual)))


def _by_codes(rows: Rows, codes: Codes, sizes: Counter[str], least: float) -> str:
    """Evidence that the codes of several classes mark `least` rows or more, and not by chance."""
    best, total = _commonest(codes), sizes.total()
    marked = sum(any((label, value) in codes for value in values) for values, label in rows)
    if len(best) < 2 or marked < max(least, _LEAST_SHARE * total):
        return ""
    # A Bonferroni bound on the probability that values scattered at random are as pure as these.
    counts = Counter(chain(*(values for values, _ in rows)))
    repeated = max(sum(1 < n < len(rows) for n in counts.values()), len(best))
    log_chance = sum(
        min(
            0, math.log(repeated / len(best)) + (codes[code] - 1) * math.log(sizes[code[0]] / total)
        )
        for code in best.items()
    )
    if log_chance > math.log(_CHANCE):
        return ""
    examples = sorted(best.items(), key=lambda code: (-codes[code], code))[:2]
    pairs = " and ".join(f"{listing([value])} for {listing([label])}" for label, value in examples)
    return f"in {marked / total:.0%} of the rows it holds a mark of one class, such as {pairs}"
