"""The articles that the page quotes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tarazu.corpus.stored import articles_with
from tarazu.evaluation.metrics import is_right
from tarazu.evaluation.predictions import Predictions
from tarazu.report.headlines import headlines

MOST_COPIES = 6  # quoted from one set of duplicates


def confident_mistakes(run: Predictions, corpus: Path, count: int) -> list[dict[str, Any]]:
    """The `count` rows that `run` got most surely wrong, with their titles in `corpus`."""
    wrong = run[~is_right(run.y, run.probabilities)]
    wrong = wrong[np.argsort(-wrong.probabilities.max(axis=1), kind="stable")[:count]]
    quoted = articles_with(corpus, "id", wrong.ids.tolist())
    return [
        {
            "row": row,
            "title": title,
            "label": run.classes[code],
            "predicted": run.classes[probabilities.argmax()],
            "probability": probabilities.max(),
        }
        for row, title, code, probabilities in zip(
            quoted["row"].to_pylist(), headlines(quoted), wrong.y, wrong.probabilities, strict=True
        )
    ]


def titled_duplicates(sets: Sequence[dict[str, Any]], corpus: Path) -> list[dict[str, Any]]:
    """The audit's `sets` of duplicates, each with `copies`: the row, label and title of a few."""
    chosen = [_each_label_first(found)[:MOST_COPIES] for found in sets]
    rows = [row for copies in chosen for row, _ in copies]
    titles = dict(zip(rows, headlines(articles_with(corpus, "row", rows)), strict=True))
    return [
        found | {"copies": [(row, label, titles[row]) for row, label in copies]}
        for found, copies in zip(sets, chosen, strict=True)
    ]


def _each_label_first(found: dict[str, Any]) -> list[tuple[str, str]]:
    """A set's rows and labels, in an order that no cut can hide a conflict in."""
    copies = list(zip(found["rows"], found["labels"], strict=True))
    firsts = {label: row for row, label in reversed(copies)}
    return sorted(copies, key=lambda copy: firsts[copy[1]] != copy[0])
