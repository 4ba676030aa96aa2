from hypothesis import given
from hypothesis import strategies as st

from tarazu.strings import strings_of
from tarazu.text.cleaning import join_lines

TEXTS = st.sampled_from(["", "نان", "a\nb", "\n"])


@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS)), st.integers(1, 3))
def test_joined_fields_are_those_that_python_joins(rows, width):
    columns = [strings_of(["cut", *(row[at] for row in rows)])[1:] for at in range(width)]
    assert join_lines(columns).to_pylist() == ["\n".join(filter(None, row[:width])) for row in rows]
