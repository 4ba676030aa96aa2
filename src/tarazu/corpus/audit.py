"""What the split found in the corpus. It names rows by their place, and quotes none."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tarazu.corpus.split import SIDES, Split


def audit_classes(split: Split) -> dict[str, Any]:
    counts = np.zeros((len(split.classes), len(SIDES)), int)
    np.add.at(counts, (split.y, split.sides), 1)
    largest_first = np.argsort(-counts.sum(axis=1), kind="stable")
    classes = {
        split.classes[code]: {"rows": int(counts[code].sum())}
        | dict(zip(SIDES, counts[code].tolist(), strict=True))
        for code in largest_first
    }
    return {
        "split": dict(zip(SIDES, counts.sum(axis=0).tolist(), strict=True)),
        "classes": classes,
        "only_in_training": [name for name, n in classes.items() if n["train"] == n["rows"]],
    }


def audit_duplicates(split: Split, places: Sequence[str]) -> dict[str, Any]:
    """Every set of duplicates, those whose labels conflict first."""
    members: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.bincount(split.groups)[split.groups] > 1).tolist():
        members.setdefault(int(split.groups[row]), []).append(row)
    sets: list[dict[str, Any]] = [
        {
            "rows": [places[row] for row in rows],
            "labels": [split.classes[code] for code in split.y[rows]],
            "conflict": len(set(split.y[rows])) > 1,
        }
        for rows in members.values()
    ]
    return {
        "rows": sum(map(len, members.values())),
        "conflicts": sum(found["conflict"] for found in sets),
        "sets": sorted(sets, key=lambda found: not found["conflict"]),
    }
