from hypothesis import given
from hypothesis import strategies as st

from tarazu.text.word_table import WordTable

words = st.text("ابa\u200c ", max_size=4)


@given(st.dictionaries(words, words, max_size=60), st.lists(words))
def test_equals_a_dict(values, others):
    table = WordTable.of(values)
    for word in [*values, *others]:
        assert table.get(word) == values.get(word)
