from collections import Counter

import numpy as np

from tarazu.neural.pooled_classifier import PooledVectors
from tarazu.neural.pooling import fit_word_weights, pool
from tarazu.neural.word_vectors import WordSequences


def test_pooling_equals_the_weighted_mean_word_by_word():
    vectors = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    articles = [[0, 0, 1], [], [1, 2], [3, 1, 3]]
    rows = WordSequences(
        vectors,
        np.array([0, 2, 3, 9]),
        np.array([0, 0, 1, 1, 2, 3, 1, 3]),
        np.array([0, 3, 3, 5, 8]),
    )
    labels, shares = np.array([0, 0, 1]), np.array([2, 1]) / 3

    def divergence(classes):
        own = (np.bincount(classes, minlength=2) + 5 * shares) / (len(classes) + 5)
        return own @ np.log(own / shares)

    unseen = shares @ [divergence([0]), divergence([1])]
    weights = [divergence([0]), divergence([0, 1]), divergence([1]), unseen]
    expected = np.zeros((4, 3))
    for row, words in zip(expected, articles, strict=True):
        for word, count in Counter(words).items():
            row += np.log1p(count) * (weights[word] + 0.02) * vectors[word]
        row /= np.linalg.norm(row) or 1
    fitted = fit_word_weights(rows[np.arange(3)], labels)
    np.testing.assert_allclose(pool(rows, fitted), expected, atol=1e-6)


def test_it_learns_the_topics_and_scores_a_row_alike_in_any_batch(vectors, texts, y, encode, saved):
    rows = vectors.transform(encode(texts))
    fitted = PooledVectors().fit(rows[np.arange(90)], y[:90])
    _, head = saved(fitted.head_)
    scores = head.scores(rows)
    assert (scores[90:].argmax(1) == y[90:]).mean() > 0.95
    alone = head.scores(vectors.transform(encode([texts[100], ""])))
    np.testing.assert_allclose(alone, [scores[100], head.bias], atol=1e-12)


def test_two_classes_of_one_row_get_a_column_each(vectors, encode):
    rows = vectors.transform(encode(["فوتبال", "بانک"]))
    assert PooledVectors().fit(rows, np.arange(2)).head_.scores(rows).argmax(1).tolist() == [0, 1]
