"""Where a change landed: the classes that moved most, and rows that it fixed or broke."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tarazu.arrays import Ints, Mask
from tarazu.evaluation.matching import Matched
from tarazu.evaluation.metrics import DECIMALS, is_right, per_class, row_log_loss

SHOWN = 3  # in each direction


@dataclass(frozen=True)
class ClassChange:
    """One class's rows, and its F1 in both runs."""

    label: str
    rows: int
    fixed: int
    broken: int
    base_f1: float
    head_f1: float


@dataclass(frozen=True)
class Example:
    """One row's label, and what each run predicted."""

    id: str
    label: str
    base: str
    head: str
    title: str | None


@dataclass(frozen=True)
class Examples:
    """How many rows were fixed and broken, and a few of each."""

    fixed_rows: int = 0
    broken_rows: int = 0
    fixed: list[Example] = field(default_factory=list)
    broken: list[Example] = field(default_factory=list)


def class_changes(matched: Matched) -> list[ClassChange]:
    """The classes that gained most F1, then those that lost most."""
    y, classes = matched.head.y, matched.head.classes
    before, after = (per_class(y, run.probabilities) for run in (matched.base, matched.head))
    fixed, broken = (np.bincount(y[rows], minlength=len(classes)) for rows in _flips(matched))
    gain = after.f1 - before.f1
    order = np.argsort(-gain, kind="stable")
    return [
        ClassChange(
            classes[code],
            *(int(counts[code]) for counts in (after.support, fixed, broken)),
            *(round(float(scores.f1[code]), DECIMALS) for scores in (before, after)),
        )
        for code in [*order[gain[order] > 0][:SHOWN], *order[gain[order] < 0][-SHOWN:]]
    ]


def examples(matched: Matched, corpus: Path | None) -> Examples:
    """Of the rows fixed and of those broken, the ones whose loss moved most."""
    base, head = matched.base, matched.head
    moved = row_log_loss(head.y, head.probabilities) - row_log_loss(head.y, base.probabilities)
    order = np.argsort(-np.abs(moved), kind="stable")
    fixed, broken = (order[rows[order]] for rows in _flips(matched))
    ids = head.ids[[*fixed[:SHOWN], *broken[:SHOWN]]].tolist()
    titles = _titles(corpus, set(ids)) if ids and corpus and corpus.is_file() else {}

    def describe(rows: Ints) -> list[Example]:
        return [
            Example(
                id=str(head.ids[row]),
                label=head.classes[head.y[row]],
                base=head.classes[base.probabilities[row].argmax()],
                head=head.classes[head.probabilities[row].argmax()],
                title=titles.get(head.ids[row]),
            )
            for row in rows[:SHOWN]
        ]

    return Examples(len(fixed), len(broken), describe(fixed), describe(broken))


def _flips(matched: Matched) -> tuple[Mask, Mask]:
    before, after = (is_right(run.y, run.probabilities) for run in (matched.base, matched.head))
    return after & ~before, before & ~after


def _titles(corpus: Path, ids: set[str]) -> dict[str, str]:
    """An id is a hash of the text, so a corpus from any revision gives the right title or none."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from tarazu.report.headlines import headlines

    titles = {}
    with pq.ParquetFile(corpus) as file:
        for batch in file.iter_batches(batch_size=2048):
            for place, row_id in enumerate(batch["id"].to_pylist()):
                if row_id in ids:
                    [titles[row_id]] = headlines(pa.Table.from_batches([batch.slice(place, 1)]))
    return titles
