import numpy as np
import pytest

from tarazu.neural.word_vectors import WordVectors

TABLE = np.array([[3, 1], [1, 2], [-1, 0]], np.float32)


@pytest.fixture
def table():
    return WordVectors.of(["کتاب", "می‌روند", "از"], TABLE, None, folded=False)


def test_a_token_takes_the_centred_unit_vector_of_its_term_or_else_its_written_form(table, encode):
    rows = table.transform(encode(["کتاب‌ها ناشناس می‌روند", "", "از کتاب"]))
    assert rows.offsets.tolist() == [0, 2, 2, 3]
    assert rows.vectors[rows.ids].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert rows.entries[rows.ids].tolist() == [0, 1, 0]


@pytest.mark.parametrize("texts", [[], [""], ["ناشناس", "از"]])
def test_articles_with_no_known_word_are_empty_rows(table, encode, texts):
    rows = table.transform(encode(texts))
    assert (len(rows), len(rows.ids)) == (len(texts), 0)


def test_rows_are_sliced_and_stored(table, encode, saved):
    _, rows = saved(table.transform(encode(["کتاب", "", "می‌روند کتاب"])))
    chosen = rows[np.array([2, 1, 0])]
    assert chosen.offsets.tolist() == [0, 2, 2, 3]
    assert chosen.entries[chosen.ids].tolist() == [1, 0, 0]
