"""What the split found in the corpus."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tarazu.corpus.split import NO_DATE, NO_FOLD, SUBSETS, TRAIN, Split


def audit_split(split: Split) -> dict[str, Any]:
    """Rows by class and by subset of the first rotation, and what the rotations add to that."""
    names = (*SUBSETS, "unused") if not split.learns[split.subsets == TRAIN].all() else SUBSETS
    subsets = np.where((split.subsets == TRAIN) & ~split.learns, len(SUBSETS), split.subsets)
    counts = np.zeros((len(split.classes), len(names)), int)
    np.add.at(counts, (split.y, subsets), 1)
    classes = {
        split.classes[code]: {"rows": int(counts[code].sum())}
        | dict(zip(names, counts[code].tolist(), strict=True))
        for code in np.argsort(-counts.sum(axis=1), kind="stable")
    }
    scored = set(split.y[(split.folds != NO_FOLD) | (split.subsets != TRAIN)].tolist())
    trained = set(split.y[split.learns].tolist())
    return {
        "split": dict(zip(names, counts.sum(axis=0).tolist(), strict=True)),
        "rotations": len(split.rotations),
        "validated": int(np.count_nonzero(split.folds != NO_FOLD)),
        "members_trained_on": len(split.training),
        "undated": len(subsets) if split.dates is None else int(np.sum(split.dates == NO_DATE)),
        "classes": classes,
        "only_in_training": [name for code, name in enumerate(split.classes) if code not in scored],
        "never_trained": [name for code, name in enumerate(split.classes) if code not in trained],
    }


def duplicate_sets(split: Split, places: Sequence[str]) -> list[dict[str, Any]]:
    """Every set of duplicates by its rows' `places`, those whose labels conflict first."""
    members: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.bincount(split.groups)[split.groups] > 1).tolist():
        members.setdefault(int(split.groups[row]), []).append(row)
    sets: list[dict[str, Any]] = [
        {
            "rows": [places[row] for row in rows],
            "labels": [split.classes[code] for code in split.y[rows]],
            "conflict": len(set(split.y[rows])) > 1,
            "crosses_split": len(set(split.subsets[rows])) > 1,
        }
        for rows in members.values()
    ]
    return sorted(sets, key=lambda found: (not found["crosses_split"], not found["conflict"]))


def count_rows(rows: dict[str, Any]) -> dict[str, Any]:
    """The lists that name rows and files, as the counts that git may hold."""
    sets = rows["duplicates"]
    return {
        "skipped": dict(Counter(entry["reason"] for entry in rows["skipped"]).most_common()),
        "duplicates": {
            "rows": sum(len(found["rows"]) for found in sets),
            "sets": len(sets),
            "conflicts": sum(found["conflict"] for found in sets),
            "crossing_split": sum(found["crosses_split"] for found in sets),
        },
    }
