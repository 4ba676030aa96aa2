import pandas as pd
import pytest

from tarazu import InputError, read_corpus
from tarazu.corpus.read import stream_articles


@pytest.fixture
def frame(sample):
    frame = pd.DataFrame(sample[::20])
    return frame[["title", "body"]].assign(label=["a", "b"] * 10, link="https://example.com/?a=1")


def saved(frame, folder, encoding="utf-8"):
    (path := folder / "news.csv").write_bytes(frame.to_csv(index=False).encode(encoding, "replace"))
    return path


@pytest.mark.parametrize("name", ["متن کامل خبر", "kh_txt"])
def test_a_body_under_any_name_is_read(tmp_path, frame, name):
    clean = read_corpus(saved(frame, tmp_path))
    path = saved(frame.rename(columns={"body": name}), tmp_path)
    assert read_corpus(path)["text"].tolist() == clean["text"].tolist()
    assert next(stream_articles(path))["body"].to_pylist() == clean["body"].tolist()


def test_short_columns_and_lists_are_never_taken_for_the_body(tmp_path, frame):
    frame = frame.assign(related=[str(text.split()) for text in frame.pop("body")], author="a b")
    assert list(read_corpus(saved(frame, tmp_path)).attrs["columns"]) == ["title", "label"]


def test_two_possible_bodies_are_both_named(tmp_path, frame):
    frame = frame.assign(replies=frame["body"]).rename(columns={"body": "kh_txt"})
    with pytest.raises(InputError, match='"kh_txt", "replies" could be the body'):
        read_corpus(saved(frame, tmp_path))


@pytest.mark.parametrize("encoding", ["cp1252", "cp1256"])
@pytest.mark.parametrize("read", [read_corpus, lambda path: list(stream_articles(path))])
def test_letters_lost_in_saving_are_named_as_the_cause(tmp_path, frame, encoding, read):
    with pytest.raises(InputError, match="question marks"):
        read(saved(frame, tmp_path, encoding))


def test_questions_are_not_lost_letters(tmp_path):
    texts = ["چرا??? کی??? کجا??? چطور???", "Who? What?? Where??? ???", "چی?نه"]
    frame = pd.DataFrame({"text": texts, "label": list("aba")})
    assert read_corpus(saved(frame, tmp_path))["text"].tolist() == texts
