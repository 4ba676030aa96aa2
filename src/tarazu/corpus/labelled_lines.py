"""Formats with a label and one example on each line: fastText's and LIBSVM's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tarazu.corpus.decoding import TextFile
from tarazu.corpus.records import MAX_CELLS, Records, dict_records, in_batches
from tarazu.errors import InputError

MAX_FEATURES = 100_000

_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?!\S)(?:\s+,)?")
_NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_LIBSVM_LINE = re.compile(
    rf"({_NUMBER})(?:\s+qid:\d+)?((?:\s+\d{{1,18}}:(?:{_NUMBER}|nan))*+)", re.ASCII
)


def looks_like_fasttext(sample: str) -> bool:
    """Whether the first line of `sample` has a `__label__` word, or most that follow a title do."""
    if "__label__" not in sample:
        return False
    lines = [line for line in sample.split("\n", 40)[:40] if line.strip()]
    labelled = [bool(_LABEL.search(line)) for line in lines]
    has_header = "\t" in lines[0] and not labelled[0]
    return labelled[0] or (2 * sum(labelled) > len(lines) and not has_header)


def fasttext_records(file: TextFile) -> Iterator[Records]:
    """A "text" and a "label" for each line that is not blank. Several labels are a list."""

    def row(line: str) -> dict[str, Any]:
        labels = _LABEL.findall(line)
        return {"text": _LABEL.sub("", line), "label": labels[0] if len(labels) == 1 else labels}

    rows = ((str(n), row(line)) for n, line in enumerate(file.lines(), 1) if line.strip())
    for batch in in_batches(rows, lambda row: len(row[1]["text"])):
        yield dict_records(file.source, batch, ["text", "label"])


def looks_like_libsvm(sample: str) -> bool:
    """Whether the first lines of `sample` are `label index:value ...`."""
    lines = islice(filter(None, map(_uncommented, sample.split("\n", 40)[:40])), 3)
    starts = [" ".join(line.split(maxsplit=9)[:9]) for line in lines]
    return any(":" in start for start in starts) and all(map(_LIBSVM_LINE.fullmatch, starts))


def libsvm_records(file: TextFile, expected: frozenset[str]) -> Iterator[Records]:
    """One batch: "label", and "feature 1" up to the highest index. What a row omits is 0.

    So is a feature that every row omits, if it is among the `expected` names, as a model's are.
    """
    places: list[str] = []
    labels = []
    features: dict[int, dict[int, float]] = defaultdict(dict)  # index -> row -> value
    for number, line in enumerate(map(_uncommented, file.lines()), 1):
        if not line:
            continue
        if not (found := _LIBSVM_LINE.fullmatch(line)):
            raise InputError(
                f"{file.source}, line {number}: not one label and then index:value pairs, as LIBSVM"
                " has them. Mend that line."
            )
        for pair in found[2].split():
            index, _, value = pair.partition(":")
            features[int(index)][len(places)] = float(value)
        places.append(str(number))
        labels.append(found[1])
    asked = (re.fullmatch(r"feature(\d{1,5})", name) for name in expected)
    used = features.keys() | {int(name[1]) for name in asked if name}
    indices = range(0 if 0 in used else 1, max(used, default=0) + 1)
    if len(indices) > MAX_FEATURES or len(indices) * len(places) > MAX_CELLS:
        raise InputError(
            f"{file.source}: {len(places):,} rows of {len(indices):,} features pass the limit of"
            f" {MAX_FEATURES:,} features or {MAX_CELLS:,} cells. Keep fewer features."
        )
    names = {f"feature {index}": index for index in indices}

    def cells(name: str) -> list[Any]:
        if name == "label":
            return labels
        values = features[names[name]]
        return [values.get(row, 0.0) for row in range(len(places))]

    if places:
        yield Records(file.source, places, dict.fromkeys([*names, "label"]), cells)


def _uncommented(line: str) -> str:
    return line.partition("#")[0].strip()
