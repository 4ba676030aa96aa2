import tarfile

import numpy as np
import pytest

from tarazu import NewsClassifier
from tarazu.stack.wrong_labels import find_wrong_labels, rank_labels


def flipped(texts, truth):
    """Labels of which 5% are flipped, a model's probabilities from those, and the truth."""
    rng, classes = np.random.default_rng(0), truth.max() + 1
    rows, y = rng.choice(len(truth), len(truth) // 20, replace=False), truth.copy()
    y[rows] = (y[rows] + rng.integers(1, classes, len(rows))) % classes
    return y, NewsClassifier().fit(texts, y).held_out_probabilities_, truth


def test_a_confident_rival_outranks_a_vague_row_and_ties_keep_their_order():
    probabilities = np.array(
        [[0.9, 0.02, 0.08], [0.1, 0.44, 0.46], [0.15, 0.85, 0], [0.15, 0.85, 0]]
    )
    doubts = rank_labels(probabilities, np.zeros(4, int))
    assert doubts.rows.tolist() == [2, 3, 1, 0]
    assert doubts.suggested.tolist() == [1, 1, 2, 2]
    np.testing.assert_allclose(doubts.doubt, [0.7, 0.7, 0.36, -0.82])


def test_flips_are_found_in_a_small_corpus():
    rng, truth = np.random.default_rng(1), np.arange(400) % 4
    words = np.array(["".join(word) for word in rng.choice(list("بپتجدرزسشفکگلمن"), (200, 5))])
    own = 10 * truth[:, None] + rng.integers(10, size=(400, 6))
    texts = [" ".join(row) for row in words[np.hstack([own, rng.integers(200, size=(400, 9))])]]
    y, probabilities, _ = flipped(texts, truth)
    found = find_wrong_labels(probabilities, y)
    assert sorted(found.rows) == np.flatnonzero(y != truth).tolist()
    assert (found.suggested == truth[found.rows]).all()


def noisy(transitions, clarity, n=3000):
    """Calibrated probabilities of noisy labels, those labels, and the true classes."""
    rng, classes = np.random.default_rng(0), len(transitions)
    truth = np.arange(n) % classes
    clean = np.exp(clarity * (clarity * np.eye(classes)[truth] + rng.normal(size=(n, classes))))
    y = (rng.random((n, 1)) > transitions.cumsum(axis=1)[truth]).sum(axis=1)
    return clean / clean.sum(axis=1, keepdims=True) @ transitions, y, truth


@pytest.mark.parametrize(
    "slips", [(1 - np.eye(5)) / 4, np.roll(np.eye(5), 1, axis=1)], ids=["any class", "the next"]
)
def test_the_list_is_of_slips_however_they_go(slips):
    probabilities, y, truth = noisy(0.95 * np.eye(5) + 0.05 * slips, clarity=4.5)
    found, flips = find_wrong_labels(probabilities, y), np.flatnonzero(y != truth)
    assert len(np.intersect1d(found.rows, flips)) >= 0.9 * max(len(found.rows), len(flips))
    assert found.estimate == pytest.approx(len(flips), rel=0.1)
    checked = np.isin(np.arange(len(y)), found.rows[:20])
    assert find_wrong_labels(probabilities, y, checked=checked).rows.tolist() == [*found.rows[20:]]


def test_a_models_own_mistakes_are_not_wrong_labels():
    probabilities, y, _ = noisy(np.eye(5), clarity=1.7)
    mistakes = np.sum(probabilities.argmax(axis=1) != y)
    assert mistakes > 0.25 * len(y)
    assert find_wrong_labels(probabilities, y).estimate < 0.15 * mistakes
    found = find_wrong_labels(*noisy(np.eye(5), clarity=0.3)[:2])
    assert (found.estimate, len(found.rows)) == (None, 0)


def test_a_class_too_small_to_learn_is_not_doubted():
    probabilities, y, _ = noisy(np.full((5, 5), 0.01) + 0.95 * np.eye(5), clarity=4.5)
    probabilities, y[:18] = np.pad(probabilities, [(0, 0), (0, 1)]), 5
    twice = np.arange(len(y)) // 2
    assert find_wrong_labels(probabilities, y, twice).rows.min() >= 18


def test_a_small_class_that_the_model_has_learnt_is_doubted_like_any_other():
    probabilities, y, _ = noisy(np.full((5, 5), 0.01) + 0.95 * np.eye(5), clarity=4.5)
    probabilities, y[:7] = np.pad(probabilities, [(0, 0), (0, 1)]), 5
    probabilities[:7] = 0.01 + 0.94 * np.eye(6)[[5] * 6 + [2]]
    rows = find_wrong_labels(probabilities, y).rows
    assert rows[rows < 7].tolist() == [6]


def test_flips_are_found_in_isna(corpora):
    with tarfile.open(corpora / "isna.tar.gz") as archive:
        files = {m.name: archive.extractfile(m).read().decode() for m in archive if m.isfile()}
    y, probabilities, truth = flipped(
        list(files.values()), np.unique([n.split("/")[1] for n in files], return_inverse=True)[1]
    )
    found = find_wrong_labels(probabilities, y)
    mended = np.sum(found.suggested == truth[found.rows])
    assert mended >= 0.9 * max(len(found.rows), np.sum(y != truth))
