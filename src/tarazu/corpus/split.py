"""A seeded, stratified split that keeps duplicates together and moves little when rows change."""

from dataclasses import dataclass

import numpy as np

from tarazu.arrays import Ints
from tarazu.corpus.identity import content_hashes, scramble
from tarazu.errors import InputError

SIDES = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
# Cross-fitting needs a row to fit on and a row to score.
FEWEST_HELD_OUT = 2


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known of each row before the split."""

    ids: Ints
    groups: Ints  # duplicates share a number, counted from 0
    y: Ints  # indices into `classes`
    classes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Split(Labels):
    sides: Ints  # indices into SIDES

    def rows(self, *sides: str) -> Ints:
        return np.flatnonzero(np.isin(self.sides, [SIDES.index(side) for side in sides]))


def split_rows(labels: Labels, seed: int, validation: float, test: float) -> Split:
    """Line up each class's groups by a hash of the seed and their id, and cut the line in three.

    A new or relabelled row shifts the cuts by one place, so few others change sides.
    """
    if not labels.classes:
        raise InputError("no row holds a word. Check that the text is the right column.")
    if len(labels.classes) == 1:
        raise InputError(f"every row has the label {labels.classes[0]!r}. Two classes are needed.")
    sizes = np.bincount(labels.groups)
    smallest_ids = np.full(len(sizes), np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(smallest_ids, labels.groups, labels.ids)
    salt = content_hashes([str(seed).encode()])
    lineup = np.argsort(scramble(smallest_ids ^ salt), kind="stable")
    class_in_line = _commonest_classes(labels)[lineup]
    # Each class rounds its cuts another way, so that many small classes still fill every side.
    roundings = scramble(content_hashes(name.encode() for name in labels.classes) ^ salt) / 2.0**64

    group_sides = np.empty(len(sizes), np.int8)
    for code, rounding in enumerate(roundings):
        line = lineup[class_in_line == code]
        places = (np.cumsum(sizes[line]) - rounding * sizes[line]) / max(sizes[line].sum(), 1)
        group_sides[line] = np.searchsorted([1 - validation - test, 1 - test], places)
    for code in np.setdiff1d(labels.y, labels.y[group_sides[labels.groups] == TRAIN]):
        holders = lineup[np.isin(lineup, labels.groups[labels.y == code])]
        group_sides[holders[0]] = TRAIN

    counts = np.bincount(group_sides, minlength=len(SIDES))
    if min(counts[VALIDATION], counts[TEST]) < FEWEST_HELD_OUT:
        way_out = "Add rows, or check that the label is the right column."
        if 2 * len(sizes) < sizes.sum():
            way_out = (
                f"The rest of the {sizes.sum()} are duplicates: see split.duplicate_similarity."
            )
        raise InputError(
            f"too few rows to split: {len(sizes)} distinct rows in {len(labels.classes)} classes"
            f" leave {counts[VALIDATION]} for validation and {counts[TEST]} for the test, and each"
            f" needs {FEWEST_HELD_OUT}. {way_out}"
        )
    return Split(**vars(labels), sides=group_sides[labels.groups])


def _commonest_classes(labels: Labels) -> Ints:
    """The class of each group. Duplicates may disagree, and then the most rows win."""
    size = len(labels.classes)
    cells, counts = np.unique(labels.groups.astype(np.int64) * size + labels.y, return_counts=True)
    groups, codes = np.divmod(cells[np.lexsort((-counts, cells // size))], size)
    return codes[np.unique(groups, return_index=True)[1]]
