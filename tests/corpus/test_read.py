import io
import json
import subprocess
import sys
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tarazu.corpus.read import read_articles, read_corpus, stream_articles
from tarazu.errors import InputError

ARTICLE = {
    "_id": {"$oid": "5c45"},
    "NewsAgency": "Sepid",
    "newsPath": "صفحه نخست » ورزشی",
    "newsPathLinks": {"صفحه نخست": "/", "ورزشی": "/sport"},
    "title": "تیتر",
    "rutitr": "",
    "subtitle": "لید",
    "body": "متن",
    "bodyHtml": "<p>متن</p>",
    "tags": {"گل": "/tag/جام"},
}


@pytest.fixture
def save(tmp_path):
    def save(*records):
        path = tmp_path / "a.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return save


def streamed(source, **settings):
    source = io.BytesIO(source.encode()) if isinstance(source, str) else source
    return [row for table in stream_articles(source, **settings) for row in table.to_pylist()]


def test_a_scraped_archive_needs_no_settings_and_accounts_for_every_row(save):
    blank = {"title": " ", "subtitle": None, "body": "", "bodyHtml": "<img src=a.png>"}
    corpus = read_articles(save(ARTICLE, ARTICLE | blank, ARTICLE | {"newsPath": ""}, {}))
    assert corpus.rows.to_pylist() == [
        {"row": "1", "label": "ورزشی", "title": "تیتر", "rutitr": ""}
        | {"subtitle": "لید", "body": "متن"}
    ]
    assert set(corpus.rows.schema.types) == {pa.large_string()}
    assert corpus.skipped == [
        {"row": "2", "reason": "no text"},
        {"row": "3", "reason": "no label"},
        {"row": "4", "reason": "no text and no label"},
    ]
    assert [corpus.fill[name] for name in ("title", "rutitr", "bodyHtml")] == [2, 0, 3]
    assert corpus.agencies == {"Sepid": 3}
    assert corpus.columns["label"] == "newsPath, level 2"


def test_read_corpus_joins_the_prose_and_shows_what_it_skipped(save):
    path = save(ARTICLE, ARTICLE | {"newsPath": None})
    frame = read_corpus(str(path))
    assert frame[["text", "label", "title"]].to_numpy().tolist() == [
        ["تیتر\nلید\nمتن", "ورزشی", "تیتر"]
    ]
    assert frame.attrs["skipped"] == [{"row": "2", "reason": "no label"}]
    assert read_corpus(path, text=["tags", "body"])["text"].tolist() == ["متن\nگل\nجام"]


def test_what_read_corpus_returns_reads_back_the_same(save, tmp_path):
    frame = read_corpus(save(ARTICLE))
    frame.to_csv(tmp_path / "a.csv")
    assert read_corpus(tmp_path / "a.csv").drop(columns="row").equals(frame.drop(columns="row"))


@pytest.mark.parametrize("text", [["HEADLINE", "a", "b.c"], "Headline, a,b.c"])
def test_named_columns_take_their_role_or_join_the_body(save, text):
    path = save({"Headline": "h", "a": ["p", "q"], "b": {"c": "r"}, "body": "no", "m": [{"k": 5}]})
    corpus = read_articles(path, text, "m.0.k")
    assert corpus.rows.to_pylist() == [{"row": "1", "label": "5", "title": "h", "body": "p\nq\nr"}]
    assert corpus.columns == {"title": "Headline", "body": "a, b.c", "label": "m.0.k"}


@pytest.mark.parametrize(
    "record",
    [
        {"article": {"title": "t", "body": "b", "category": {"title": "c"}}},
        {
            "title": {"rendered": "t"},
            "content": {"rendered": "b", "protected": False},
            "topic": "c",
        },
        {"title": "t", "data": {"text": "b"}, "meta": {"section": "c"}},
    ],
)
def test_nested_columns_are_found_and_the_label_stays_out_of_the_text(save, record):
    rows = read_articles(save(record)).rows
    assert rows.to_pylist() == [{"row": "1", "label": "c", "title": "t", "body": "b"}]


@pytest.mark.parametrize(
    ("record", "settings", "message"),
    [
        ({"a": 1, "label": 2}, {}, r'columns are "a", "label": set corpus\.text \(text='),
        ({"text": 1, "m": {"k": 2}}, {}, r'"text", "m", "m.k": set corpus\.label \(label='),
        ({"text": 1, "label": 2}, {"text": "txt"}, 'no column is named "txt"'),
        ({"text": 1, "topic": 2, "section": 3}, {}, r'"topic", "section".*corpus\.label'),
        ({"text": 1, "k": 2}, {"text": ["text", "k"], "label": "K"}, '"k" holds the label'),
        ({"m": {"k": 2}}, {"text": "m", "label": "m.k"}, '"m" holds the label'),
        ({"text": "", "label": 2}, {}, "no row has both text"),
    ],
)
def test_a_column_that_cannot_be_chosen_names_the_setting(save, record, settings, message):
    with pytest.raises(InputError, match=message):
        read_articles(save(record), **settings)


def test_a_stream_keeps_every_row_under_its_own_id_or_its_place(save):
    rows = streamed(save(ARTICLE, {"_id": 7}, {}))
    assert [(row["id"], row["body"]) for row in rows] == [("5c45", "متن"), ("7", ""), ("3", "")]
    assert streamed('text\n""\nb\n') == [{"id": "2", "body": ""}, {"id": "3", "body": "b"}]


@pytest.mark.parametrize(
    "lines",
    [
        ["یک خبر کوتاه"],
        ["خبر اول، متن کوتاه", "", "خبر دوم، متن بلند"],
        ["[ویدیو] گل زیبا", '"نقل قول'],
        ["Yes, he said", "No, she said", "Well, then"],
    ],
)
def test_plain_text_is_a_row_to_a_line_when_piped_and_one_article_in_a_file(tmp_path, lines):
    text = "\n".join(lines)
    assert streamed(text) == [{"id": str(n), "body": line} for n, line in enumerate(lines, 1)]
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert streamed(tmp_path / "a.txt") == [{"id": "a.txt", "body": text}]


def test_a_piped_table_is_not_taken_for_prose():
    table = "code,matn\n1,a\n2,b\n"
    with pytest.raises(InputError, match='"code", "matn": set --text'):
        streamed(table)
    assert [row["body"] for row in streamed(table, text="matn")] == ["a", "b"]
    with pytest.raises(InputError, match="line 1: not valid JSON"):
        streamed('// exported\n{"text": "a"}\n')


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
def test_a_stream_takes_no_more_memory_for_more_rows(tmp_path, monkeypatch, name):
    monkeypatch.setattr("tarazu.corpus.records.BATCH_ROWS", 100)

    def peak(count):
        texts = [f"{number} {'long' * 100}" for number in range(count)]
        path = tmp_path / name
        if name == "a.parquet":
            pq.write_table(pa.table({"text": texts}), path)
        else:
            lines = [json.dumps({"text": t}) for t in texts] if "json" in name else ["text", *texts]
            path.write_text("\n".join(lines))
        tracemalloc.start()
        rows = sum(map(len, stream_articles(path)))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert rows == count
        return most

    assert peak(2_100) * 1.3 > peak(6_300)


def test_reading_does_not_import_pandas(save, tmp_path):
    pq.write_table(pa.table({"text": ["a"], "label": [1]}), tmp_path / "a.parquet")
    code = (
        "import sys; from tarazu.corpus.read import *\n"
        "for path in sys.argv[1:]: read_articles(path), list(stream_articles(path))\n"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, save(ARTICLE), tmp_path / "a.parquet"], check=True)


@pytest.mark.parametrize(
    ("name", "rows", "skipped", "classes", "label"),
    [
        ("asriran/out.jsonl", 1000, 0, 17, "newsPath, level 2"),
        ("fars-sample/farsnewsdata.jsonl", 84, 6, 9, "newsPath, level 1"),
        ("sib200", 1004, 0, 7, "category"),
    ],
)
def test_real_corpora_need_no_settings(corpora, name, rows, skipped, classes, label):
    corpus = read_articles(corpora / name)
    assert (len(corpus.rows), len(corpus.skipped)) == (rows, skipped)
    assert len(corpus.rows["label"].unique()) == classes
    assert corpus.columns["label"] == label


def test_asriran_has_its_known_fill(corpora):
    corpus = read_articles(corpora / "asriran/out.jsonl", label="newsPath")
    assert [corpus.fill[name] for name in ("subtitle", "rutitr", "body")] == [569, 50, 969]
    assert corpus.columns["body"] == "body"
