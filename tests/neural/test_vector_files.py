import gzip
import pickle

import numpy as np
import pytest

from tarazu.errors import InputError
from tarazu.neural.vector_training import Word2Vec

# An Arabic kaf and yeh, a half-space, punctuation, a phrase, and two spellings of one word.
TEXT = """7 2
، 9 9
كتاب 1 0
می‌روند 0 1
کتاب 5 5
خانه_بزرگ 7 7
ايران 2 2
نادر 3 0
"""


@pytest.fixture
def read(needs, tmp_path, encode):
    needs("vectors")

    def write_and_read(name, content=None, texts=("کتاب میروند",), **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        return Word2Vec(**settings).read(tmp_path / name, encode(texts))

    return write_and_read


def looked_up(vectors, documents):
    rows = vectors.transform(documents)
    return vectors.vectors[rows.entries[rows.ids]].tolist()


@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz", "a.bin"])
def test_a_files_words_are_matched_to_our_spelling(read, encode, tmp_path, name):
    from gensim.models import KeyedVectors

    (tmp_path / "text").write_text(TEXT, encoding="utf-8")
    keyed = KeyedVectors.load_word2vec_format(str(tmp_path / "text"))
    keyed.save_word2vec_format(str(tmp_path / name), binary=name.endswith(".bin"))
    articles = encode(["کتاب‌ها می روند ایران خانه"])
    assert looked_up(read(name), articles) == [[1, 0], [0, 1], [2, 2]]


def test_the_training_rows_words_are_kept_first_and_then_the_files_first(read):
    vectors = read("a.vec", TEXT.encode(), ["نادر"], max_words=2)
    assert vectors.vocabulary.to_pylist() == ["نادر", "کتاب"]


def test_a_repeated_word_keeps_its_first_vector(read):
    assert read("a.vec", "2 2\nکتاب 1 0\nکتاب 0 1\n".encode()).vectors.tolist() == [[1, 0]]


def test_a_facebook_model_serves_unseen_words(read, encode, texts, tmp_path, saved):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([text.split() for text in texts], vector_size=8, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "a.bin"))
    _, vectors = saved(read("a.bin", texts=texts))
    rows = vectors.transform(encode(["فوتبال فوتبالیستچه"]))
    expected = model.wv[["فوتبال", "فوتبالیستچه"]] - vectors.centre
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(rows.vectors[rows.ids], expected, atol=0.01)

    whole = (tmp_path / "a.bin").read_bytes()
    packed = gzip.compress(whole)
    unpacked = read("a.bin.gz", packed, texts=texts)
    np.testing.assert_array_equal(unpacked.vectors, vectors.vectors)
    np.testing.assert_array_equal(unpacked.subwords.vectors, vectors.subwords.vectors)
    with pytest.raises(InputError, match="cannot be read as word vectors"):
        read("cut.bin.gz", packed[: len(packed) // 2])
    for length in (10, 100, len(whole) // 2):
        with pytest.raises(InputError, match="cannot be read as word vectors"):
            read("cut.bin", whole[:length])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", None, "no such file"),
        ("a.vec", b"", "cannot be read"),
        ("a.vec", "کتاب 1 0\n".encode(), "first line"),
        ("a.vec", "3 2\nکتاب 1 0\n".encode(), "cannot be read"),
        ("a.vec", "1 3\nکتاب 1 0\n".encode(), "cannot be read"),
        ("a.vec", "1 2\nکتاب nan 0\n".encode(), "not a number"),
        ("a.vec", b"1 2\nbook 1 0\n", "none of its 1 words"),
        ("a.vec.gz", gzip.compress(TEXT.encode(), mtime=0)[:30], "cannot be read"),
        ("a.bin", b"5 4\nabc \x00", "cannot be read"),
        ("a.bin", pickle.dumps({}), "a pickle"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content)
