import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.decoding import SAMPLE_BYTES, read_document
from tarazu.corpus.read import stream_articles
from tarazu.corpus.records import MAX_CHARACTERS
from tarazu.errors import InputError


def decode(data):
    return read_document(io.BytesIO(data), "a.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("text", ["و", "گل", "حکم", "سکه", "مي‌شود", "BBC سلام", "«…»", "", "ok"])
def test_short_texts_decode_in_every_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufeff")))
def test_no_utf8_text_is_taken_for_another_encoding(text):
    assert decode(text.encode()) == decode(text.encode("utf-16")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_sample_may_stop_inside_a_character(encoding, shift):
    text = "a" * shift + "س" + "😀" * (SAMPLE_BYTES // 3)
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("good_lines", [30, 40_000])
def test_a_later_bad_byte_names_its_line(good_lines):
    data = "خبر تازه\n".encode() * good_lines + "سلام\n".encode("cp1256")
    with pytest.raises(InputError, match=f"line {good_lines + 1}: .* not UTF-8"):
        list(stream_articles(io.BytesIO(data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_half_a_character_means_cut_off(encoding):
    with pytest.raises(InputError, match=r"line 2: .*cut off"):
        decode("خبر\nتازه".encode(encoding)[:-1])


def test_utf16_without_its_mark_is_refused_not_misread():
    with pytest.raises(InputError, match="byte order mark"):
        decode("سلام بر همه".encode("utf-16-le"))


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.txt", "%s"), ("a.csv", "text\n%s"), ("a.jsonl", '{"text":"%s"}'), ("a.json", '["%s"]')],
)
def test_a_document_past_the_limit_is_refused(tmp_path, name, form):
    (tmp_path / name).write_text(form % ("a" * (MAX_CHARACTERS + 1)))
    with pytest.raises(InputError, match="limit of 20,000,000 characters"):
        list(stream_articles(tmp_path / name))
