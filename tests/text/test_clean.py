from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.text.clean import fold_spelling
from tarazu.text.markup import strip_markup
from tarazu.text.spelling import LINE_END, MARKS, fold_text, folded_words
from tarazu.text.words import split_words


def words_of(texts):
    words, ids, offsets = split_words(pa.array(texts, pa.string()))
    assert sorted(words.to_pylist()) == sorted(set(words.take(ids).to_pylist()))
    return [words.take(ids[start:end]).to_pylist() for start, end in pairwise(offsets)]


def test_words_are_folded_and_closed_up_with_no_lexicon():
    texts = ["درخت ها مي رويند.", "", "<p>درخت\u200cها می\u200cرویند</p>", "Oak 12"]
    joined = ["درختها", "میرویند"]
    assert words_of(texts) == [joined, [], joined, ["oak", "۱۲"]]


def test_no_texts():
    assert words_of([]) == []


# No letters that could spell a prefix or an ending.
@given(st.lists(st.text("بپكکَ\u200c aZ1۲.,<>&;\n\t\0\u2028😀", max_size=30), max_size=6))
def test_chunks_give_what_reading_each_whole_text_gives(texts):
    slowly = [folded_words(fold_text(strip_markup(text), edition=1)) for text in texts]
    assert words_of(texts) == [[w for w in words if w not in MARKS + LINE_END] for words in slowly]


@pytest.mark.parametrize(
    "labels",
    [
        ["اقتصادی", "اقتصادي", " اقتصادی\u200f "],
        ["World  News", "world news"],
        ["بین\u200cالملل", "بینالملل"],
    ],
)
def test_one_label_typed_two_ways(labels):
    assert len(set(map(fold_spelling, labels))) == 1


def test_different_labels_stay_apart():
    labels = [
        "C",
        "C++",
        "C#",
        "007",
        "7",
        "1.5",
        "15",
        "-1",
        "1",
        "a b",
        "ab",
        "😀",
        "😡",
        "AAA",
        "A",
    ]
    assert len(set(map(fold_spelling, labels))) == len(labels)
