import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.decoding import SAMPLE_BYTES, read_document, read_word_list
from tarazu.corpus.read import read_articles, stream_articles
from tarazu.corpus.records import MAX_CHARACTERS
from tarazu.errors import InputError


def decode(data):
    return read_document(io.BytesIO(data), "a.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize(
    "text", ["گل", "حکم تازه", "مي‌شود", "BBC سلام", "«سکه ارزان شد…»", "", "ok"]
)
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


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_mark(encoding):
    assert decode("سلام بر همه".encode(encoding)) == "سلام بر همه"


@pytest.mark.parametrize("at", [0, 1, 7, 20, 40])
def test_one_damaged_byte_never_makes_utf8_windows_1256(at):
    data = bytearray("تیم شهر در بازی دیروز دو گل زد".encode())
    data[at] = 0xFF
    with pytest.raises(InputError, match=r"line 1: damaged by a byte .* not UTF-8"):
        decode(bytes(data))


def test_a_few_persian_names_over_many_numbers_are_windows_1256():
    text = "سن,برچسب\n" + "1,2\n" * 5000
    assert decode(text.encode("cp1256")) == text


def test_a_binary_file_is_called_by_its_type():
    with pytest.raises(InputError, match="application/pdf"):
        decode(b"%PDF-1.4\n\xe2\xe3\xcf\xd3\0\0")


SENTENCE = "بهاي گندم در بازار اين هفته پايين آمد"


@pytest.mark.parametrize(
    ("saved", "opened"),
    [
        ("utf-8", "cp1256"),
        ("utf-8", "cp1252"),
        ("utf-8", "latin-1"),
        ("cp1256", "cp1252"),
        ("cp1256", "utf-8"),
    ],
)
def test_one_garbled_row_is_named(tmp_path, saved, opened):
    texts = [SENTENCE, "Émile à côté, ÉTÉ", SENTENCE.encode(saved).decode(opened, "replace")]
    (path := tmp_path / "a.json").write_text(json.dumps([{"text": t, "label": 1} for t in texts]))
    with pytest.raises(InputError, match="row 3: the text was garbled before it was saved"):
        read_articles(path)


def test_a_garbled_header_is_not_asked_about(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(
        "متن خبر,دسته\na,b\n".encode().decode("cp1256").encode()
    )
    with pytest.raises(InputError, match="garbled"):
        read_articles(path)


def test_a_word_list_takes_a_str_path(tmp_path):
    (tmp_path / "stop.txt").write_text("از\r\nبه\n", encoding="utf-16")
    assert read_word_list(str(tmp_path / "stop.txt"))[0] == "از"
    with pytest.raises(InputError, match="no such file"):
        read_word_list(str(tmp_path / "gone.txt"))


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.txt", "%s"), ("a.csv", "text\n%s"), ("a.jsonl", '{"text":"%s"}'), ("a.json", '["%s"]')],
)
def test_a_document_past_the_limit_is_refused(tmp_path, name, form):
    (tmp_path / name).write_text(form % ("a" * (MAX_CHARACTERS + 1)))
    with pytest.raises(InputError, match="limit of 20,000,000 characters"):
        list(stream_articles(tmp_path / name))
