import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.neural.word_vectors import Subwords, buckets_of


@pytest.fixture(scope="module")
def fasttext(needs):
    needs("vectors")
    from gensim.models import fasttext

    return fasttext


@given(st.text("ابپکی‌aé۱😀", max_size=10), st.integers(1, 4), st.integers(0, 3))
def test_buckets_equal_gensims(fasttext, word, min_n, more):
    shape = min_n, min_n + more, 2_000_000
    assert sorted(buckets_of(word, *shape)) == sorted(fasttext.ft_ngram_hashes(word, *shape))


def test_an_unseen_words_vector_equals_gensims(fasttext):
    keyed = fasttext.FastText([["کتابخانه"] * 5], vector_size=4, bucket=50, workers=1).wv
    words = ["کتابدار", "خانه"]
    composed = Subwords.from_gensim(keyed, words, limit=50).compose(words)
    np.testing.assert_allclose(composed, keyed[words], atol=1e-4)


def test_only_kept_buckets_count():
    buckets = np.sort(buckets_of("ab", 3, 3, 1000))
    subwords = Subwords(3, 3, 1000, buckets, np.array([[2], [4]], np.float16))
    assert subwords.compose(["ab", "xyz", "abab"]).tolist() == [[3], [0], [3]]
