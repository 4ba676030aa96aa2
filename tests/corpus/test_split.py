import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.audit import audit_classes, audit_duplicates
from tarazu.corpus.identity import content_hashes, order_and_ids
from tarazu.corpus.split import TRAIN, Labels, split_rows
from tarazu.errors import InputError


def labelled(y, groups=None):
    ids = content_hashes(str(row).encode() for row in range(len(y)))
    groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    classes, y = np.unique(y, return_inverse=True)
    return Labels(ids, groups, y, tuple(map(str, classes)))


def split(labels, seed=0):
    return split_rows(labels, seed, validation=0.2, test=0.2)


def test_each_class_is_cut_60_20_20_and_the_seed_matters():
    labels = labelled([0] * 500 + [1] * 100 + [2] * 5)
    counts = audit_classes(split(labels))["classes"]
    assert [list(row.values()) for row in counts.values()] == [
        [500, 300, 100, 100],
        [100, 60, 20, 20],
        [5, 3, 1, 1],
    ]
    assert 0.4 < np.mean(split(labels).sides != split(labels, seed=1).sides) < 0.7


def test_a_few_new_or_relabelled_rows_move_few_others():
    y = np.arange(1000) % 5
    changed = np.append(y, [0, 1, 2, 2, 4])
    changed[[3, 77, 500]] = 1
    moved = split(labelled(y)).sides != split(labelled(changed)).sides[:1000]
    assert moved.sum() <= 10


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 60)), max_size=80), st.integers(0, 9))
def test_groups_stay_whole_and_every_class_trains(rows, seed):
    y, groups = zip(*rows, *((row % 2, 100 + row) for row in range(60)), strict=True)
    result = split(labelled(y, groups), seed)
    assert len(set(zip(result.groups, result.sides, strict=True))) == len(set(groups))
    assert set(result.y[result.sides == TRAIN]) == set(result.y)


def test_the_audit_lists_a_class_of_one_row_and_conflicting_duplicates():
    result = split(labelled([0, 0, 0, 1, 2] + [0, 1] * 20, [0, 0, 1, 1, *range(2, 43)]))
    assert audit_classes(result)["only_in_training"] == ["2"]
    assert audit_duplicates(result, "abcd")["sets"] == [
        {"rows": ["c", "d"], "labels": ["0", "1"], "conflict": True},
        {"rows": ["a", "b"], "labels": ["0", "0"], "conflict": False},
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
