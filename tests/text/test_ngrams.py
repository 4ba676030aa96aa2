from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu import storage
from tarazu.errors import InputError
from tarazu.text import ngrams
from tarazu.text.ngrams import UNKNOWN, NgramCounter, fit_ngrams
from tarazu.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer.build(normalize=False, lemmatize=False, stop_words=["the"])


def encode(rows):
    titles, bodies = zip(*rows, strict=True)
    return TOKENIZER.encode(pa.table({"title": titles, "body": bodies}))


def slow_counts(rows, fitted, ngram_range, min_count, weights):
    """A Counter of n-grams for each of `rows`, with rare words taken from `fitted`."""

    def fields(row):
        for name, text in zip(("title", "body"), row, strict=True):
            if weights.get(name, 1):
                yield weights.get(name, 1), [word for word in text.split() if word != "the"]

    seen = Counter(word for row in fitted for _, words in fields(row) for word in words)
    counts = [Counter() for _ in rows]
    for row, count in zip(rows, counts, strict=True):
        for weight, words in fields(row):
            words = [word if seen[word] >= min_count else UNKNOWN for word in words]
            for n in range(ngram_range[0], ngram_range[1] + 1):
                for start in range(len(words) - n + 1):
                    count[" ".join(words[start : start + n])] += weight
    return counts


words = st.sampled_from(["a", "a", "a", "ab", "b", "b", "the", "نان", "c", "d", "e", "f"])
text = st.lists(words, max_size=9).map(" ".join)
rows = st.lists(st.tuples(text, text), min_size=1, max_size=8)


@pytest.mark.parametrize("shard_words", [150, ngrams.SHARD_WORDS])
@given(
    rows,
    rows,
    st.sampled_from([(1, 1), (1, 4), (2, 3)]),
    st.sampled_from([1, 2, 0.0, 0.3, 1.0]),
    st.integers(1, 3),
    st.dictionaries(st.sampled_from(["title", "body", "tags"]), st.sampled_from([0, 0.5, 2])),
)
def test_equals_counting_by_hand(shard_words, train, new, ngram_range, min_df, min_count, weights):
    expected = slow_counts(train, train, ngram_range, min_count, weights)
    fewest = min_df if isinstance(min_df, int) else min_df * len(train)
    frequency = Counter(name for count in expected for name in count)
    names = sorted(name for name in frequency if frequency[name] >= fewest)
    # Rows of a larger set, whose other words must not reach the vocabulary.
    documents = encode(train + new)[np.arange(len(train))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ngrams, "SHARD_WORDS", shard_words)
        # Starting threads for each of so many tiny jobs would take seconds.
        patch.setattr(ngrams, "run_jobs", lambda work, jobs, _: list(map(work, jobs)))
        if not names:
            with pytest.raises(InputError, match="vocabulary is empty"):
                fit_ngrams(documents, ngram_range, min_df, min_count, weights)
            return
        counter, counts = fit_ngrams(documents, ngram_range, min_df, min_count, weights)
        later = counter.transform(encode(new))
    assert counter.feature_names() == names
    assert counts.toarray().tolist() == [[count[name] for name in names] for count in expected]
    expected = slow_counts(new, train, ngram_range, min_count, weights)
    assert later.toarray().tolist() == [[count[name] for name in names] for count in expected]
    assert counts.has_canonical_format
    assert counts.indices.dtype == np.int32


def test_a_saved_counter_counts_the_same(tmp_path):
    documents = encode([("a b", "a b c"), ("b", "a b d")])
    counter, counts = fit_ngrams(documents, (1, 3), 1, 2, {"title": 2})
    storage.save(tmp_path / "counter", counter)
    loaded = storage.load(tmp_path / "counter", NgramCounter)
    assert loaded.feature_names() == counter.feature_names()
    assert (loaded.transform(documents) != counts).nnz == 0
    assert loaded.transform(documents[np.arange(0)]).shape == (0, counts.shape[1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("ngram_range", value) for value in [(0, 1), (3, 2), (1,), 2, (1, 2.5)]],
        *[("min_df", value) for value in [0, 1.5, -0.1, "2", float("nan")]],
        *[("min_count", value) for value in [0, 1.5]],
        *[("field_weights", value) for value in [{"titel": 1}, {"body": -1}, {"body": np.inf}]],
    ],
)
def test_an_impossible_setting_is_named(name, value):
    settings = {"ngram_range": (1, 2), "min_df": 1, "min_count": 1, "field_weights": {}}
    with pytest.raises(InputError, match=f"^{name}"):
        fit_ngrams(encode([("a", "b")]), **settings | {name: value})
