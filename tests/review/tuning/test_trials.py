import math
from itertools import islice

import pytest

pytest.importorskip("optuna")

from tarazu.review.tuning.space import parse_space
from tarazu.review.tuning.trials import Journal, run_trials

SPACE = parse_space(["x=tag(log,interval(0.001,1000))", "kind=a,b"])


def x_of(point):
    return float(point[-1].partition("=")[2])


def bowl(point):
    return (math.log10(x_of(point)) - 1) ** 2


def trials(file, objective=bowl, count=30, seed=0, space=SPACE, higher=False):
    return run_trials(space, objective, higher, count, seed, Journal(file))


def points(found):
    return [trial.overrides for trial in found]


def test_the_seed_alone_chooses_the_trials(tmp_path):
    first = points(trials(tmp_path / "a"))
    assert first == points(trials(tmp_path / "b"))
    assert first != points(trials(tmp_path / "c", seed=2**32 - 1))


@pytest.mark.parametrize("higher", [False, True])
def test_later_trials_gather_at_the_optimum(tmp_path, higher):
    objective = (lambda point: -bowl(point)) if higher else bowl
    found = points(trials(tmp_path / "a", objective, 50, higher=higher))
    assert sum(bowl(point) < 1 for point in found[20:]) >= 18  # a third would, at random


def test_a_search_cut_short_in_mid_line_ends_as_a_whole_one_does(tmp_path):
    whole, file, fitted = points(trials(tmp_path / "whole")), tmp_path / "cut", []
    list(islice(trials(file), 17))
    file.write_bytes(file.read_bytes()[:-4])
    resumed = list(trials(file, lambda point: fitted.append(point) or bowl(point)))
    assert points(resumed) == whole
    assert fitted == whole[16:]
    assert all(trial.resumed for trial in trials(file))


def test_failures_are_survived_avoided_and_not_kept(tmp_path):
    def fragile(point):
        if x_of(point) < 1:
            raise MemoryError("too\nsmall")
        return bowl(point)

    found = list(trials(tmp_path / "a", fragile, 40))
    failed = [trial for trial in found if trial.value is None]
    assert len(found) == 40
    assert {trial.error for trial in failed} == {"MemoryError: too small"}
    assert sum(trial.number > 10 for trial in failed) <= 7  # half would, at random
    assert len(Journal(tmp_path / "a").values) == 40 - len(failed)


@pytest.mark.parametrize(("count", "expected"), [(100, 24), (23, 23)])
def test_no_point_is_tried_twice(tmp_path, count, expected):
    space = parse_space(["x=range(1,13)", "kind=a,b"])
    found = points(trials(tmp_path / "a", count=count, space=space))
    assert len(found) == len(set(found)) == expected
