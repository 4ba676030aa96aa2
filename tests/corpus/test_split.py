from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.audit import audit_split, duplicate_sets
from tarazu.corpus.identity import content_hashes, order_and_ids
from tarazu.corpus.split import (
    NO_DATE,
    TEST,
    TRAIN,
    VALIDATION,
    Labels,
    split_as_given,
    split_by_time,
    split_rows,
    with_train_share,
)
from tarazu.errors import InputError


def labelled(y, groups=None):
    ids = content_hashes(str(row).encode() for row in range(len(y)))
    groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    classes, y = np.unique(y, return_inverse=True)
    return Labels(ids, groups, y, tuple(map(str, classes)))


def split(labels, seed=0, folds=1):
    return split_rows(labels, seed, validation=0.2, test=0.2, folds=folds)


def test_each_class_is_cut_60_20_20_and_the_seed_matters():
    labels = labelled([0] * 500 + [1] * 100 + [2] * 5)
    counts = audit_split(split(labels))["classes"]
    assert [list(row.values()) for row in counts.values()] == [
        [500, 300, 100, 100],
        [100, 60, 20, 20],
        [5, 3, 1, 1],
    ]
    assert 0.4 < np.mean(split(labels).subsets != split(labels, seed=1).subsets) < 0.7


def test_a_few_new_or_relabelled_rows_move_few_others():
    y = np.arange(1000) % 5
    changed = np.append(y, [0, 1, 2, 2, 4])
    changed[[3, 77, 500]] = 1
    moved = split(labelled(y)).subsets != split(labelled(changed)).subsets[:1000]
    assert moved.sum() <= 10


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 60)), max_size=80), st.integers(0, 9))
def test_groups_stay_whole_and_every_class_trains(rows, seed):
    y, groups = zip(*rows, *((row % 2, 100 + row) for row in range(60)), strict=True)
    result = split(labelled(y, groups), seed)
    assert len(set(zip(result.groups, result.subsets, strict=True))) == len(set(groups))
    assert set(result.y[result.subsets == TRAIN]) == set(result.y)


def test_the_audit_lists_a_class_of_one_row_and_conflicting_duplicates():
    result = split(labelled([0, 0, 0, 1, 2] + [0, 1] * 20, [0, 0, 1, 1, *range(2, 43)]))
    assert audit_split(result)["only_in_training"] == ["2"]
    assert duplicate_sets(result, "abcd") == [
        {"rows": ["c", "d"], "labels": ["0", "1"], "conflict": True, "crosses_split": False},
        {"rows": ["a", "b"], "labels": ["0", "0"], "conflict": False, "crosses_split": False},
    ]


@pytest.mark.parametrize(("y", "cause"), [([3] * 50, "the label '3'"), ([0, 0, 1], "too few rows")])
def test_what_cannot_be_split_is_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        split(labelled(y))


def test_ids_are_distinct_and_ignore_order_and_labels():
    hashes = content_hashes([b"a", b"b", b"a", b"c"])
    ids = order_and_ids(hashes, np.array([0, 1, 2, 3]))[1]
    assert len(set(ids)) == 4
    np.testing.assert_array_equal(order_and_ids(hashes[::-1], np.zeros(4))[1], ids)


def test_four_rotations_validate_every_row_but_the_test_rows_once():
    labels = labelled(np.arange(1000) % 5)
    single, rotated = split(labels, 9), split(labels, 9, "auto")
    np.testing.assert_array_equal(rotated.subsets, single.subsets)
    assert [tuple(map(len, rotation)) for rotation in rotated.rotations] == [(600, 200)] * 4
    validated = np.concatenate([rotation.validation for rotation in rotated.rotations])
    assert (
        sorted(validated)
        == rotated.training.tolist()
        == rotated.rows("train", "validation").tolist()
    )
    assert single.training.tolist() == single.rows("train").tolist()


@pytest.mark.parametrize(
    ("rows", "folds", "expected"),
    [
        (7500, "auto", [1500] * 4),
        (15_000, "auto", [3000] * 2),
        (75_000, "auto", [15_000]),
        (1000, 2, [200] * 2),
        (1000, 8, [100] * 8),
    ],
)
def test_rotations_stop_at_enough_rows_or_at_the_number_asked_for(rows, folds, expected):
    result = split(labelled(np.arange(rows) % 2), 9, folds)
    assert [len(rotation.validation) for rotation in result.rotations] == expected
    assert len(result.training) == 0.8 * rows


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 60)), max_size=80), st.integers(0, 9))
def test_no_rotation_trains_on_what_it_scores_or_lacks_a_class(rows, seed):
    y, groups = zip(*rows, *((row % 2, 100 + row) for row in range(60)), strict=True)
    result = split(labelled(y, groups), seed, "auto")
    tested = set(result.groups[result.rows("test")])
    for training, validation in result.rotations:
        assert not set(result.groups[training]) & (set(result.groups[validation]) | tested)
        assert set(result.y[training]) == set(result.y)


def test_smaller_shares_nest_and_leave_the_held_out_rows_alone():
    whole = split(labelled([0] * 800 + [1] * 195 + [2] * 5), folds="auto")
    tenth, half = (with_train_share(whole, share, seed=0) for share in (0.1, 0.5))
    assert set(tenth.training) < set(half.training) < set(whole.training)
    assert (len(tenth.training), len(half.training)) == pytest.approx((80, 400), abs=2)
    least = with_train_share(whole, 0.001, seed=0)
    assert [set(least.y[training]) for training, _ in least.rotations] == [{0, 1, 2}] * 4
    np.testing.assert_array_equal([tenth.subsets, tenth.folds], [whole.subsets, whole.folds])
    assert [len(training) for training, _ in half.rotations] == pytest.approx([300] * 4, abs=25)


def test_time_runs_from_training_to_test_and_undated_rows_take_no_part():
    dates = np.random.default_rng(0).permutation(110) // 2
    dates[dates >= 50] = NO_DATE
    result = split_by_time(replace(labelled(np.arange(110) % 2), dates=dates), 0.2, 0.2)
    [(training, validation)], test = result.rotations, result.rows("test")
    assert [set(dates[rows]) for rows in (training, validation, test)] == [
        set(range(30)),
        set(range(30, 40)),
        set(range(40, 50)),
    ]
    assert set(dates[result.training]) == set(range(40))
    audit = audit_split(result)
    assert audit["split"] == {"train": 60, "validation": 20, "test": 20, "unused": 10}
    assert audit["undated"] == 10


def test_a_later_reprint_goes_with_its_original():
    labels = replace(labelled(np.arange(100) % 2, [*range(99), 0]), dates=np.arange(100))
    assert split_by_time(labels, 0.2, 0.2).subsets[99] == TRAIN


@pytest.mark.parametrize(("dates", "cause"), [(None, "needs dates"), (np.ones(50, int), "differ")])
def test_a_split_by_time_needs_dates_that_differ(dates, cause):
    with pytest.raises(InputError, match=cause):
        split_by_time(replace(labelled(np.arange(50) % 2), dates=dates), 0.2, 0.2)


def test_a_given_split_is_kept_and_duplicates_that_cross_it_are_found():
    given = np.repeat([TRAIN, VALIDATION, TEST], [70, 10, 20])
    labels = replace(labelled(np.arange(100) % 2, [*range(99), 1]), given=given)
    result = split_as_given(labels, 0, 0.2)
    assert result.training.tolist() == result.rotations[0].training.tolist() == [*range(70)]
    assert result.rows("test").tolist() == [*range(80, 100)]
    assert [found["crosses_split"] for found in duplicate_sets(result, range(100))] == [True]


def test_given_training_rows_lend_the_validation_rows_that_a_corpus_lacks():
    labels = replace(labelled(np.arange(120) % 2), given=np.repeat([TRAIN, TEST], [100, 20]))
    result = split_as_given(labels, 9, 0.2)
    assert tuple(map(len, result.rotations[0])) == (80, 20)
    assert result.training.tolist() == [*range(100)]
