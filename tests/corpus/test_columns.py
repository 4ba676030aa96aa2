import json

import pandas as pd
import pytest

from tarazu import InputError, read_corpus
from tarazu.corpus.read import stream_articles
from tarazu.corpus.records import BATCH_ROWS


@pytest.fixture
def frame(sample):
    frame = pd.DataFrame(sample[::20])
    return frame[["title", "body"]].assign(label=["a", "b"] * 10, link="https://example.com/?a=1")


def saved(frame, folder, encoding="utf-8"):
    (path := folder / "news.csv").write_bytes(frame.to_csv(index=False).encode(encoding, "replace"))
    return path


READERS = [read_corpus, lambda path, **named: list(stream_articles(path, **named))]


@pytest.mark.parametrize("read", READERS)
def test_a_long_column_under_an_unusual_name_is_asked_about(tmp_path, frame, read):
    frame = pd.concat([frame.assign(body="")] * 15 + [frame] * 30)
    path = saved(frame.rename(columns={"body": "kh_txt"}), tmp_path)
    with pytest.raises(InputError, match='row 302: "kh_txt" holds prose'):
        read(path)
    assert len(read(path, text="title"))


def test_a_long_column_that_turns_up_late_is_asked_about_in_a_stream(tmp_path):
    rows = [{"title": "a"}] * BATCH_ROWS + [{"title": "b", "note": "word " * 50}]
    (path := tmp_path / "late.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(InputError, match=f'row {len(rows)}: "note" holds prose'):
        list(stream_articles(path))
    assert sum(map(len, stream_articles(path, "title"))) == len(rows)


def test_short_columns_and_lists_are_never_taken_for_the_body(tmp_path, frame):
    frame = frame.assign(related=[str(text.split()) for text in frame.pop("body")], author="a b")
    assert list(read_corpus(saved(frame, tmp_path)).attrs["columns"]) == ["title", "label"]


@pytest.mark.parametrize("encoding", ["cp1252", "cp1256"])
@pytest.mark.parametrize("read", READERS)
def test_letters_lost_in_saving_are_named_as_the_cause(tmp_path, frame, encoding, read):
    with pytest.raises(InputError, match="question marks"):
        read(saved(frame, tmp_path, encoding))


def test_questions_and_lost_emoji_are_not_lost_letters(tmp_path):
    texts = ["چرا? کی? کجا??", "تیم ملی به فینال رسید ?? ?? ?? ??", "چی?نه"]
    frame = pd.DataFrame({"text": texts, "label": list("aba")})
    assert read_corpus(saved(frame, tmp_path))["text"].tolist() == texts
