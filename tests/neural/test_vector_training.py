import numpy as np
import pytest

from tarazu.errors import InputError
from tarazu.neural.vector_training import FastText, Word2Vec

SMALL = [Word2Vec(dimensions=8, max_epochs=3), FastText(dimensions=8, max_epochs=3, buckets=5000)]


@pytest.fixture
def gensim(needs):
    needs("vectors")


def test_words_of_one_topic_lie_closer_than_those_of_two(vectors, encode):
    rows = vectors.transform(encode(["فوتبال مربی بانک"]))
    football, coach, bank = rows.vectors[rows.ids]
    assert football @ coach > football @ bank + 0.5


@pytest.mark.parametrize("settings", SMALL)
def test_the_seed_alone_decides_the_bytes(gensim, settings, documents, saved):
    first, again, other = (saved(settings.train(documents, seed))[0] for seed in (1, 1, 2))
    assert first == again != other


def test_words_of_other_rows_stay_out_of_the_vocabulary(gensim, documents, y):
    vocabulary = SMALL[0].train(documents[np.flatnonzero(y == 0)], 0).vocabulary.to_pylist()
    assert "فوتبال" in vocabulary
    assert "بانک" not in vocabulary


def test_fasttext_serves_an_unseen_word_and_word2vec_skips_it(gensim, documents, vectors, encode):
    fasttext = FastText(dimensions=16, max_epochs=40).train(documents, 0)
    articles = encode(["فوتبالیستچه فوتبال بانک"])
    rows = fasttext.transform(articles)
    unseen, football, bank = rows.vectors[rows.ids]
    assert unseen @ football > unseen @ bank + 0.5
    assert len(vectors.transform(articles).ids) == 2


def test_the_end_of_a_very_long_article_is_trained_on(gensim, encode):
    filler = " ".join(f"w{number}" for number in range(12_000))
    articles = encode([f"{filler} {'بانک تورم ' * 200}"])
    trained = Word2Vec(dimensions=8, max_epochs=3).train(articles, 0)
    lengths = np.linalg.norm(trained.vectors.astype(float), axis=1)
    assert lengths[trained.vocabulary.to_pylist().index("بانک")] > 1  # it starts below 0.4


def test_a_model_keeps_at_most_max_words(gensim, documents):
    trained = FastText(dimensions=4, max_epochs=1, max_words=5).train(documents, 0)
    assert len(trained.vocabulary) == len(trained.vectors) == len(trained.subwords.vectors) == 5


@pytest.mark.parametrize(
    ("texts", "message"), [(["", "از در"], "hold no words"), (["بانک", "فیلم"], "Lower min_count")]
)
def test_a_corpus_with_nothing_to_train_on_is_refused(gensim, encode, texts, message):
    with pytest.raises(InputError, match=message):
        Word2Vec(min_count=2).train(encode(texts), 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [("dimensions", 0), ("window", 2.5), ("max_epochs", True), ("skip_gram", "no"), ("max_n", 2)],
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        FastText(**{name: value})
