from functools import partial

import numpy as np
import pytest

from tarazu import InputError
from tarazu.calibration.calibrators import METHODS, fit_calibrator
from tarazu.calibration.cross_fit import FOLDS, assign_folds, cross_fit


def test_folds_are_even_within_each_class_and_follow_the_seed():
    y = np.repeat([0, 1, 2], [50, 10, 5])
    folds = assign_folds(y, None, seed=0)
    for fold in range(FOLDS):
        assert np.bincount(y[folds == fold]).tolist() == [10, 2, 1]
    assert (folds == assign_folds(y, None, seed=0)).all()
    assert (folds != assign_folds(y, None, seed=1)).any()


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_row_is_unmoved_by_its_duplicates(method):
    rng = np.random.default_rng(0)
    y, groups = rng.integers(3, size=90), np.arange(90) // 3 * 7
    scores = rng.normal(2 * np.eye(3)[y])
    before = cross_fit(partial(fit_calibrator, method), scores, y, groups, 0)
    scores[1:3] *= -5
    after = cross_fit(partial(fit_calibrator, method), scores, y, groups, 0)
    np.testing.assert_array_equal(after[0], before[0])
    assert not np.allclose(after[3:], before[3:])


@pytest.mark.parametrize("method", METHODS)
def test_two_rows_are_enough(method):
    probabilities = cross_fit(
        partial(fit_calibrator, method), np.eye(3)[:2], np.array([0, 1]), None, 0
    )
    assert probabilities.sum(axis=1) == pytest.approx([1, 1])


def test_one_group_is_refused():
    with pytest.raises(InputError, match="not duplicates"):
        cross_fit(
            partial(fit_calibrator, "matrix"), np.eye(2), np.array([0, 1]), np.array([4, 4]), 0
        )
