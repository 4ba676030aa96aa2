import json

import pandas as pd
import pytest

from tarazu import InputError, read_corpus
from tarazu.corpus.in_memory import as_articles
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


STORY = "تیم ملی فوتبال دیشب با دو گل حریف را شکست داد و سرمربی از بازیکنان جوان تشکر کرد"
OTHER = "قیمت سکه و دلار امروز بالا رفت و بانک مرکزی از عرضه تازه ارز در هفته آینده خبر داد"
PAGE = f"<p>{'</p><p>'.join([STORY, OTHER] * 3)}</p>"
ARTICLES = [
    ({"title": "t", "body": STORY}, {"title": "t", "body": STORY}),
    ({"headline": "t", "content": STORY}, {"title": "t", "body": STORY}),
    ({"title": "", "تیتر": "t", "body": " ", "text": STORY}, {"title": "t", "body": STORY}),
    ({"post": {"title": "t", "text": STORY}}, {"title": "t", "body": STORY}),
    ({"body": STORY, "image": {"title": "t"}, "comment": "ok"}, {"body": STORY}),
    ({"body": STORY, "text": STORY, "raw": f"<p>{STORY}</p>"}, {"body": STORY}),
    ({"body": STORY, "content": OTHER}, {"body": f"{STORY}\n{OTHER}"}),
    ({"lead": OTHER, "summary": STORY}, {"subtitle": f"{OTHER}\n{STORY}"}),
    ({"body": STORY, "bodyHtml": f"<p>{STORY}</p><p>عکس</p>"}, {"body": STORY}),
    ({"body": STORY, "bodyHtml": PAGE}, {"body": PAGE}),
    ({"title": "t", "bodyHtml": "<img src='a.png'>"}, {"title": "t"}),
]


@pytest.mark.parametrize("usual", [(), ["title", "story_text"]])
def test_a_row_gives_the_same_whole_article_alone_and_among_any_others(tmp_path, usual):
    def read(rows):
        (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
        articles = [
            row for table in stream_articles(path, usual=usual) for row in table.to_pylist()
        ]
        return [{k: v for k, v in row.items() if v and k != "id"} for row in articles]

    rows, expected = map(list, zip(*ARTICLES, strict=True))
    assert [read([row])[0] for row in rows] == read(rows) == read(rows[::-1])[::-1] == expected


@pytest.mark.parametrize(
    ("extra", "name"),
    [
        ({"kh_txt": OTHER}, "kh_txt"),
        ({"comment": OTHER}, "comment"),
        ({"meta": {"note": OTHER}}, "meta.note"),
        ({"parts": ["a", OTHER]}, "parts"),
    ],
)
def test_prose_in_one_row_beside_a_body_is_asked_about(tmp_path, extra, name):
    rows = [{"body": STORY, "label": "a"}] * 300
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, [*rows, rows[0] | extra])))
    with pytest.raises(InputError, match=f'row 301: "{name}" holds prose'):
        read_corpus(path)
    assert read_corpus(path, ["body", name])["text"][300].endswith(OTHER)


def test_a_models_columns_are_read_as_in_training_where_a_row_has_them():
    rows = [
        {"title": "t", "kh": "k", "lead": "l", "note": OTHER, "keywords": "a, b"},
        {"title": "t", "kh": "", "lead": "l"},
        {"headline": "t", "body": "b", "lead": "l"},
    ]
    assert as_articles(rows, usual=["title", "kh", "tags"]).to_pydict() == {
        "title": ["t", "t", "t"],
        "subtitle": ["", "", "l"],
        "body": ["k", "", "b"],
        "tags": ["a\nb", "", ""],
    }
    rows = [{"link": "/a", "body": STORY}]
    assert as_articles(rows, usual=["link", "kh"])["body"].to_pylist() == [f"/a\n{STORY}"]
    assert as_articles([{"body": "b", "tag": "a"}], usual=["tags"]).to_pylist() == [
        {"body": "b", "tags": "a"}
    ]


@pytest.mark.parametrize("name", ["authors", "copyright", "meta_keywords"])
def test_credits_and_keywords_are_not_asked_about(tmp_path, name):
    frame = pd.DataFrame({"text": [STORY], name: [OTHER], "label": ["a"]})
    assert read_corpus(saved(frame, tmp_path))["text"].tolist() == [STORY]
