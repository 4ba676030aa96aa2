"""Which rows train, validate and test: at random, by date, or as the corpus has them.

Every split keeps duplicates together, unless the corpus's own parts them. A random one is seeded
and stratified, and moves little when rows change.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tarazu.arrays import Floats, Ints, Mask
from tarazu.corpus.fingerprints import Fingerprints
from tarazu.corpus.identity import content_hashes, scramble
from tarazu.corpus.scheme import LabelScheme
from tarazu.errors import InputError

SUBSETS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
NO_FOLD = UNDECIDED = -1
NO_DATE = np.iinfo(np.int64).min
# Cross-fitting needs a row to fit on and a row to score.
FEWEST_HELD_OUT = 2
# More validation rows than this would cost fits and add little precision.
ENOUGH_VALIDATED = 5000


class Rotation(NamedTuple):
    """The rows that one fit learns from, and those that it then scores."""

    training: Ints
    validation: Ints


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known of each row before the split. Every array has shape (n,)."""

    ids: Ints
    groups: Ints  # duplicates share a number, counted from 0
    y: Ints  # indices into `classes`
    classes: tuple[str, ...]
    dates: Ints | None = None  # Unix time, or NO_DATE
    given: Ints | None = None  # the corpus's own split, as indices into SUBSETS
    fingerprints: Fingerprints | None = None  # of articles
    scheme: LabelScheme = field(default_factory=LabelScheme)
    corrections: Ints | None = None  # the class that an editor chose, or UNDECIDED

    @property
    def decided(self) -> Mask:
        """Whether an editor changed or confirmed the row's label."""
        if self.corrections is None:
            return np.zeros(len(self.y), bool)
        return self.corrections != UNDECIDED

    @property
    def corrected(self) -> Ints:
        """The labels that models learn from. `y`, the archive's own, splits and judges them."""
        if self.corrections is None:
            return self.y
        return np.where(self.decided, self.corrections, self.y)


@dataclass(frozen=True, eq=False, kw_only=True)
class Split(Labels):
    """Labels, with each row's subset and fold."""

    subsets: Ints  # in the first rotation, as indices into SUBSETS
    folds: Ints = field(repr=False)  # the rotation that validates the row, or NO_FOLD
    learns: Mask = field(repr=False)  # whether the model that the test rows score is fitted on it

    def rows(self, *subsets: str) -> Ints:
        """The rows in these subsets of the first rotation."""
        return np.flatnonzero(np.isin(self.subsets, [SUBSETS.index(subset) for subset in subsets]))

    @property
    def training(self) -> Ints:
        return np.flatnonzero(self.learns)

    @property
    def rotations(self) -> list[Rotation]:
        return rotations_of(self.folds, self.learns)


def rotations_of(folds: Ints, learns: Mask) -> list[Rotation]:
    """For each fold, its rows, and the rows of `learns` outside it."""
    return [
        Rotation(np.flatnonzero(learns & (folds != fold)), np.flatnonzero(folds == fold))
        for fold in np.unique(folds[folds != NO_FOLD])
    ]


def split_rows(
    labels: Labels, seed: int, validation: float, test: float, folds: int | str = 1
) -> Split:
    """Line up each class's groups by a hash of the seed and their id, and cut the line.

    The test rows end the line, and the validation fold moves back from them once for each of
    `folds`. "auto" goes on until ENOUGH_VALIDATED rows have had their turn. A new or relabelled row
    shifts each cut by one place, so few others change subsets.
    """
    _check_classes(labels)
    room = int((1 - test) / validation + 1e-9)
    count = min(room, math.ceil(ENOUGH_VALIDATED / validation / len(labels.y)))
    if isinstance(folds, int):
        count = folds
        validation = validation if count <= room else (1 - test) / count
    lineup, places = _line_up(labels, seed)
    # The cuts from the start of the line: training rows, the last fold, ..., the first, test rows.
    cuts = 1 - validation * np.arange(count, -1, -1) - test
    parts = np.searchsorted(cuts, places)
    is_test = parts > count
    group_folds = np.where(is_test | (parts == 0), NO_FOLD, count - parts)

    for fold in range(count):  # every class trains in every rotation
        trains = (~is_test & (group_folds != fold))[labels.groups]
        for code in np.setdiff1d(labels.y, labels.y[trains]):
            first = lineup[np.isin(lineup, labels.groups[labels.y == code])][0]
            group_folds[first], is_test[first] = NO_FOLD, False
    subsets = np.select([is_test, group_folds == 0], [TEST, VALIDATION], TRAIN)[labels.groups]
    learns = subsets == TRAIN if folds == 1 else subsets != TEST
    return _checked(labels, subsets, group_folds[labels.groups], learns)


def split_by_time(labels: Labels, validation: float, test: float) -> Split:
    """The newest rows test, those before them validate, and rows with no date take no part.

    Duplicates go with their earliest date, and rows of one moment stay together.
    """
    _check_classes(labels)
    dated = 0 if labels.dates is None else np.count_nonzero(labels.dates != NO_DATE)
    if labels.dates is None or 2 * dated < len(labels.y):
        raise InputError(
            f"split=time needs dates, and {dated:,} of {len(labels.y):,} rows have one. Name their"
            " column with corpus.date."
        )
    never = np.iinfo(np.int64).max
    earliest = np.full(labels.groups.max() + 1, never)
    np.minimum.at(earliest, labels.groups, np.where(labels.dates == NO_DATE, never, labels.dates))
    dates = earliest[labels.groups]
    known = dates != never
    _, moment, sizes = np.unique(dates[known], return_inverse=True, return_counts=True)
    places = (sizes.cumsum() - sizes / 2) / sizes.sum()
    subsets = np.full(len(dates), TRAIN)
    subsets[known] = np.searchsorted([1 - validation - test, 1 - test], places)[moment]
    way_out = "Add rows, or check that the dates differ."
    return _checked(labels, subsets, _one_fold(subsets), known & (subsets != TEST), way_out)


def split_as_given(labels: Labels, seed: int, validation: float) -> Split:
    """The corpus's own split. With no validation rows, a share of its training rows stands in."""
    _check_classes(labels)
    assert labels.given is not None
    subsets, learns = labels.given.copy(), labels.given == TRAIN
    if not (subsets == VALIDATION).any():
        places = _line_up(labels, seed)[1][labels.groups]
        subsets[learns & (places > 1 - validation)] = VALIDATION
    return _checked(labels, subsets, _one_fold(subsets), learns, "Check the column corpus.split.")


def with_train_share(split: Split, share: float, seed: int) -> Split:
    """Learn from `share` of each class. A smaller share's rows are among a larger one's."""
    rows = split.training
    _, groups = np.unique(split.groups[rows], return_inverse=True)
    learners = Labels(split.ids[rows], groups, split.y[rows], split.classes)
    lineup, places = _line_up(learners, f"{seed} train_share")
    kept = places <= share
    in_line = _commonest_classes(learners)[lineup]
    folds = np.empty(len(kept), int)
    folds[groups] = split.folds[rows]
    for fold in range(len(split.rotations)):  # no rotation loses a class
        trains = folds[lineup] != fold
        kept[lineup[trains][np.unique(in_line[trains], return_index=True)[1]]] = True
    learns = np.zeros_like(split.learns)
    learns[rows] = kept[groups]
    return replace(split, learns=learns)


def _line_up(labels: Labels, seed: object) -> tuple[Ints, Floats]:
    """The groups in a seeded order, and each one's place from 0 to 1 among those of its class."""
    sizes = np.bincount(labels.groups)
    smallest_ids = np.full(len(sizes), np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(smallest_ids, labels.groups, labels.ids)
    salt = content_hashes([str(seed).encode()])
    lineup = np.argsort(scramble(smallest_ids ^ salt), kind="stable")
    class_in_line = _commonest_classes(labels)[lineup]
    # Each class rounds its cuts another way, so that many small classes still fill every subset.
    roundings = scramble(content_hashes(name.encode() for name in labels.classes) ^ salt) / 2.0**64
    places = np.empty(len(sizes))
    for code, rounding in enumerate(roundings):
        line = lineup[class_in_line == code]
        places[line] = (np.cumsum(sizes[line]) - rounding * sizes[line]) / max(sizes[line].sum(), 1)
    return lineup, places


def _commonest_classes(labels: Labels) -> Ints:
    """The class of each group. Duplicates may disagree, and then the most rows win."""
    size = len(labels.classes)
    cells, counts = np.unique(labels.groups.astype(np.int64) * size + labels.y, return_counts=True)
    groups, codes = np.divmod(cells[np.lexsort((-counts, cells // size))], size)
    return codes[np.unique(groups, return_index=True)[1]]


def _one_fold(subsets: Ints) -> Ints:
    return np.where(subsets == VALIDATION, 0, NO_FOLD)


def _check_classes(labels: Labels) -> None:
    if not labels.classes:
        raise InputError("no row holds a word. Check that the text is the right column.")
    if len(labels.classes) == 1:
        raise InputError(f"every row has the label {labels.classes[0]!r}. Two classes are needed.")


def _checked(
    labels: Labels,
    subsets: Ints,
    folds: Ints,
    learns: Mask,
    way_out: str = "Add rows, or check that the label is the right column.",
) -> Split:
    masks = learns & (folds != 0), folds != NO_FOLD, subsets == TEST
    train, validation, test = (len(np.unique(labels.groups[mask])) for mask in masks)
    if min(train, validation, test) < FEWEST_HELD_OUT:
        distinct = labels.groups.max() + 1
        if 2 * distinct < len(subsets):
            way_out = (
                f"The rest of the {len(subsets)} are duplicates: see split.duplicate_similarity."
            )
        raise InputError(
            f"too few rows to split: {distinct} distinct rows in {len(labels.classes)} classes"
            f" leave {train} for training, {validation} for validation and {test} for the test, and"
            f" each needs {FEWEST_HELD_OUT}. {way_out}"
        )
    known = {name: getattr(labels, name) for name in Labels.__dataclass_fields__}
    return Split(
        **known, subsets=subsets.astype(np.int8), folds=folds.astype(np.int32), learns=learns
    )
