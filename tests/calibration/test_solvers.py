import numpy as np
import pytest

from tarazu.calibration.solvers import conjugate_gradients


@pytest.fixture
def system():
    rng = np.random.default_rng(0)
    root = rng.normal(size=(12, 12))
    return root @ root.T + np.eye(12), rng.normal(size=(12, 4)) * [1, 1e-9, 1e9, 0]


def test_columns_of_any_scale_reach_the_direct_solution(system):
    matrix, targets = system
    solution = conjugate_gradients(matrix.__matmul__, targets, 100, 1e-12)
    np.testing.assert_allclose(solution, np.linalg.solve(matrix, targets), rtol=1e-8)


def test_a_column_stops_at_its_tolerance_whatever_is_beside_it(system):
    matrix, targets = system
    solution = conjugate_gradients(matrix.__matmul__, targets, 100, 0.1)
    for column in range(3):
        alone = conjugate_gradients(matrix.__matmul__, targets[:, [column]], 100, 0.1)[:, 0]
        np.testing.assert_allclose(solution[:, column], alone)
        left = np.linalg.norm(matrix @ alone - targets[:, column])
        assert 1e-3 < left / np.linalg.norm(targets[:, column]) <= 0.1


def test_an_exact_rough_inverse_needs_one_step(system):
    matrix, targets = system
    inverse = np.linalg.inv(matrix)
    solution = conjugate_gradients(matrix.__matmul__, targets, 1, 0, inverse.__matmul__)
    np.testing.assert_allclose(solution, inverse @ targets)
