import tarfile

import numpy as np

from tarazu import NewsClassifier
from tarazu.stack.wrong_labels import rank_labels


def flips_found(texts, truth):
    """Flip 5% of the labels. Return the share of flips ranked on top, and rightly corrected."""
    rng, classes = np.random.default_rng(0), truth.max() + 1
    flipped = rng.choice(len(truth), len(truth) // 20, replace=False)
    y = truth.copy()
    y[flipped] = (y[flipped] + rng.integers(1, classes, len(flipped))) % classes
    doubts = rank_labels(NewsClassifier().fit(texts, y).held_out_probabilities_, y)
    top = doubts.rows[: len(flipped)]
    return np.isin(flipped, top).mean(), (doubts.suggested[: len(top)] == truth[top]).mean()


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
    assert flips_found(texts, truth) == (1, 1)


def test_flips_are_found_in_isna(corpora):
    with tarfile.open(corpora / "isna.tar.gz") as archive:
        files = {m.name: archive.extractfile(m).read().decode() for m in archive if m.isfile()}
    truth = np.unique([name.split("/")[1] for name in files], return_inverse=True)[1]
    found, corrected = flips_found(list(files.values()), truth)
    assert found >= 0.95 and corrected >= 0.93
