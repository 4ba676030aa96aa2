import numpy as np

from tarazu.evaluation.matching import match
from tarazu.evaluation.predictions import Predictions


def run(ids, labels, classes="ab", groups=None):
    """A run that is sure of its own labels."""
    y = np.array([classes.index(label) for label in labels], int)
    groups = range(len(ids)) if groups is None else groups
    return Predictions(list(ids), groups, ["test"] * len(y), y, np.eye(len(classes))[y], classes)


def test_rows_and_classes_pair_by_name_in_any_order():
    matched = match(run("pqrst", "aabba"), run("tsrqp", "abbaa", classes="ba"))
    assert matched.comparable
    assert matched.identical


def test_both_runs_answer_to_the_newer_labels():
    matched = match(run("pqrst", "aabba"), run("pqrst", "babba"))
    assert (matched.relabelled, matched.base.y[0]) == (1, 1)


def test_rows_of_a_new_class_are_counted_and_left_out():
    matched = match(run("pqrst", "aabba"), run("pqrst", "aabbc", classes="abc"))
    assert (matched.in_new_classes, len(matched.head), matched.comparable) == (1, 4, True)


def test_four_fifths_of_each_run_must_be_shared():
    assert match(run("pqrs", "aabb"), run("pqrst", "aabba")).comparable
    assert not match(run("pqr", "aab"), run("pqrst", "aabba")).comparable
    assert not match(run("pqrst", "aabba"), run("pqr", "aab")).comparable
    assert not match(run("", ""), run("", "")).comparable


def test_copies_of_one_article_pair_one_to_one():
    assert match(run("ppqq", "aabb"), run("qppp", "baaa")).head.ids.tolist() == list("ppq")


def test_groups_of_either_run_stay_together():
    base, head = (run("pqrst", "aaaaa", groups=g) for g in ([0, 1, 1, 2, 3], [5, 5, 6, 6, 7]))
    assert match(base, head).head.groups.tolist() == [0, 0, 0, 0, 4]
