from hypothesis import given
from hypothesis import strategies as st

from tarazu.text.word_table import WordTable

words = st.text("ابa\u200c ", max_size=4)


@given(st.dictionaries(words, words, max_size=60))
def test_its_entries_give_the_values_back(values):
    assert WordTable(WordTable.of(values).entries).values == values
