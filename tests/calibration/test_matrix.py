import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from tarazu.calibration.matrix import fit_matrix
from tarazu.calibration.softmax import smoothed_targets


@pytest.mark.parametrize("classes", [2, 5])
def test_reaches_the_optimum_of_the_stated_loss(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=200)
    mixing = np.eye(classes) + rng.normal(0, 0.4, (classes, classes))
    logits = log_softmax(rng.normal(2 * np.eye(classes)[y]) @ mixing, axis=1)
    targets = smoothed_targets(logits, y)

    def loss(flat):
        matrix, bias = flat[:-classes].reshape(classes, classes), flat[-classes:]
        diagonal = np.diag(matrix)
        on = np.sum((diagonal - 1) ** 2) + bias @ bias
        off = np.sum(matrix**2) - diagonal @ diagonal
        fit = -np.sum(targets * log_softmax(logits @ matrix + bias, axis=1))
        return fit + (classes * on + classes * (classes - 1) * off) / 2

    expected = minimize(loss, np.zeros(classes * (classes + 1))).x
    np.testing.assert_allclose(np.append(*fit_matrix(logits, y)), expected, atol=1e-3)
