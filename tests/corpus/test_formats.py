"""One small corpus, saved in many ways, reads the same."""

import csv
import gzip
import io
import json
from functools import partial

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tarazu.corpus.read import read_articles, stream_articles
from tarazu.errors import InputError

HEADER = ["title", "body", "label"]
ROWS = [
    ["برد مهم", 'سرمربی گفت: "بازی سخت بود", و رفت.', "ورزشی"],
    ["نرخ ارز", "بازار آرام ماند;\nدلار | سکه ارزان شد.", "اقتصادی"],
    ["", "کشتی‌گیران به فینال رسیدند.", "ورزشی"],
    ["نمایشگاه کتاب", "گشایش با 12 ناشر تازه", "فرهنگی/هنری"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FRAME = pd.DataFrame(RECORDS)


def delimited(rows=(HEADER, *ROWS), encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode(encoding)


def json_lines(records=RECORDS, encoding="utf-8", **options):
    return "\n".join(json.dumps(record, **options) for record in records).encode(encoding)


def as_json(value, **options):
    return json.dumps(value, ensure_ascii=False, **options).encode()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


WAYS = {
    "plain.csv": delimited,
    "CAPITALS.CSV": lambda: delimited([[" TITLE", "Body ", "Label"], *ROWS]),
    "persian names.csv": lambda: delimited([["تيتر", "متن خبر", "دسته‌بندی"], *ROWS]),
    "tabs.tsv": partial(delimited, delimiter="\t"),
    "tabs.txt": partial(delimited, delimiter="\t"),
    "semicolons.csv": partial(delimited, delimiter=";"),
    "bars.csv": partial(delimited, delimiter="|"),
    "persian commas.csv": partial(delimited, delimiter="،"),
    "quoted.csv": partial(delimited, quoting=csv.QUOTE_ALL),
    "old mac.csv": lambda: delimited(lineterminator="\n").replace(b"\n", b"\r"),
    "mark.csv": partial(delimited, encoding="utf-8-sig"),
    "unicode text.txt": partial(delimited, encoding="utf-16", delimiter="\t"),
    "big endian.csv": lambda: b"\xfe\xff" + delimited(encoding="utf-16-be"),
    "index.csv": lambda: FRAME.to_csv().encode(),
    "empty rows.csv": lambda: delimited([[""] * 3, [], HEADER, *ROWS[:2], [" "], *ROWS[2:], []]),
    "title.csv": lambda: delimited([["News"], ["Exported", "today", "by desk"], HEADER, *ROWS]),
    "sep line.csv": lambda: b"sep=;\n" + delimited(delimiter=";"),
    "trailing separator.csv": lambda: delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "joined.csv": lambda: delimited([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "joined with marks.csv": lambda: b"".join(
        delimited([HEADER, *rows], encoding="utf-8-sig") for rows in (ROWS[:2], ROWS[2:])
    ),
    "joined beside an index.csv": lambda: (
        pd.DataFrame([*ROWS[:2], HEADER, *ROWS[2:]], columns=HEADER).to_csv().encode()
    ),
    "far down.csv": lambda: b"\n" * 50 + delimited(delimiter=";"),
    "far down.xlsx": lambda: workbook(news=[*[[]] * 50, HEADER, *ROWS]),
    "no mark.csv": partial(delimited, encoding="utf-16-le"),
    "array.json.gz": lambda: gzip.compress(as_json(RECORDS)),
    "plain.parquet.gz": lambda: gzip.compress(FRAME.to_parquet()),
    "packed.csv.gz": lambda: gzip.compress(delimited()),
    "escaped.jsonl": json_lines,
    "lines.json": partial(json_lines, ensure_ascii=False),
    "wide.jsonl": partial(json_lines, encoding="utf-16", ensure_ascii=False),
    "indented.jsonl": partial(json_lines, indent=2),
    "missing keys.jsonl": lambda: json_lines([{k: v for k, v in r.items() if v} for r in RECORDS]),
    "nested.jsonl": lambda: json_lines([{"_source": record} for record in RECORDS]),
    "array.json": lambda: as_json(RECORDS),
    "array.jsonl": lambda: as_json(RECORDS, indent=1),
    "pages.json": lambda: as_json(RECORDS[:2]) + b"\n" + as_json(RECORDS[2:]),
    "wrapped.json": lambda: as_json({"title": "Export", "count": 4, "articles": RECORDS}),
    "wrapped twice.json": lambda: as_json({"result": {"items": RECORDS}}, indent=1),
    "splits.json": lambda: as_json({"train": RECORDS[:3], "test": RECORDS[3:]}),
    "lists.json": lambda: as_json(FRAME.to_dict("list")),
    **{
        f"pandas {orient}.json": lambda orient=orient: FRAME.to_json(orient=orient).encode()
        for orient in ("columns", "index", "split", "table")
    },
    "plain.xlsx": lambda: workbook(news=[HEADER, *ROWS]),
    "notes first.xlsx": lambda: workbook(
        notes=[["read me"]] * 9, news=[["Archive"], [], *([None, *r] for r in (HEADER, *ROWS))]
    ),
    "two sheets.xlsx": lambda: workbook(a=[HEADER, *ROWS[:1]], b=[HEADER, *ROWS[1:]]),
    "plain.parquet": FRAME.to_parquet,
    "categorical.parquet": lambda: FRAME.astype({"label": "category"}).to_parquet(),
    "no suffix": FRAME.to_parquet,
}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize("name", WAYS)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(data := WAYS[name]())
    corpus = read_articles(path)
    assert corpus.rows.select(HEADER).to_pylist() == RECORDS
    assert [entry["row"] for entry in corpus.skipped] == ["sheet notes"] * name.startswith("notes")
    for source in (path, pipe := Pipe(data)):
        tables = [table.select(["title", "body"]) for table in stream_articles(source)]
        assert [list(row.values()) for t in tables for row in t.to_pylist()] == [
            r[:2] for r in ROWS
        ]
    assert not pipe.closed
    assert path.read_bytes() == data


def test_windows_1256_gives_the_same_classes(tmp_path):
    path = tmp_path / "excel.csv"
    path.write_bytes(delimited().decode().replace("ی", "ي").encode("cp1256"))
    rows = read_articles(path).rows
    assert rows["label"].to_pylist() == [row[2] for row in ROWS]
    assert rows["body"].to_pylist() == [row[1].replace("ی", "ي") for row in ROWS]


@pytest.mark.parametrize(
    "name",
    ["quoted.csv", "packed.csv.gz", "escaped.jsonl", "array.json", "plain.xlsx", "plain.parquet"],
)
@pytest.mark.parametrize("lost", [4, 5, 31])
def test_a_cut_off_file_is_an_error(tmp_path, name, lost):
    path = tmp_path / name
    path.write_bytes(WAYS[name]()[:-lost])
    with pytest.raises(InputError, match=f"{name}.*cut off"):
        read_articles(path)


def test_numbers_in_a_workbook_are_labels_without_a_point(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(workbook(a=[["text", "label"], ["a", 1], ["b", 1.0], ["c", "1"], [7, "007"]]))
    rows = read_articles(path).rows
    assert rows["label"].to_pylist() == ["1", "1", "1", "007"]
    assert rows["body"].to_pylist() == ["a", "b", "c", "7"]
    assert rows["row"].to_pylist() == ["2", "3", "4", "5"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "has no rows"),
        ("a.csv", b"text,label\n", "has no rows"),
        ("a.json", b"[]", "has no rows"),
        ("a.tar.gz", b"", "Unpack it"),
        ("a.pdf", b"%PDF", "not read"),
    ],
)
def test_a_file_with_nothing_to_read_says_why(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_articles(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: no such file"):
        read_articles(tmp_path / "gone.csv")


def test_sheets_may_differ_in_a_column_and_those_of_another_table_are_named(tmp_path):
    (path := tmp_path / "months.xlsx").write_bytes(
        workbook(
            first=[HEADER, *ROWS[:1]],
            totals=[["label", "count"], ["sport", 3]],
            second=[["Author", *map(str.upper, HEADER)], *(["desk", *row] for row in ROWS[1:])],
            blank=[],
        )
    )
    corpus, told = read_articles(path), []
    assert corpus.rows.select(HEADER).to_pylist() == RECORDS
    assert [entry["row"] for entry in corpus.skipped] == ["sheet totals"]
    assert sum(map(len, stream_articles(path, tell=told.append))) == len(ROWS)
    assert told[0] == 'Reading "title", "body".'
    assert told[1] == 'Left out (not the columns of the sheet that is read): "sheet totals".'


@pytest.mark.parametrize(
    "header", [["title", "text", "label"], ["title", "body", "category"], ["title", "label"]]
)
def test_a_sheet_that_names_a_role_otherwise_is_not_mixed_in(tmp_path, header):
    (path := tmp_path / "a.xlsx").write_bytes(
        workbook(other=[header, header], news=[HEADER, *ROWS])
    )
    corpus = read_articles(path)
    assert corpus.rows.select(HEADER).to_pylist() == RECORDS
    assert [entry["row"] for entry in corpus.skipped] == ["sheet other"]


def test_an_article_merged_over_its_tags_is_read_once(tmp_path):
    book = openpyxl.Workbook()
    for row in [[*HEADER, "tags"], ["A title", "A longer body", "sport", "a"], [None] * 3 + ["b"]]:
        book.active.append(row)
    for letter in "ABC":
        book.active.merge_cells(f"{letter}2:{letter}3")
    book.save(path := tmp_path / "tall.xlsx")
    assert read_articles(path).rows["body"].to_pylist() == ["A longer body"]


def test_a_cell_merged_downwards_stands_in_each_row_that_has_something_else(tmp_path):
    book = openpyxl.Workbook()
    rows = [["News"], ["label", "text"], ["a", "one"], [None, "two"], [], ["b", "three"]]
    for row in [*rows, [None, "four"]]:
        book.active.append(row)
    for cells in "A1:B1", "A3:A5", "B4:B5", "D1:D900":
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "merged.xlsx")
    corpus = read_articles(path)
    assert corpus.rows.select(["label", "body"]).to_pydict() == {
        "label": ["a", "a", "b"],
        "body": ["one", "two", "three"],
    }
    assert corpus.skipped == [{"row": "7", "reason": "no label"}]


def test_a_web_page_under_a_workbooks_name_is_called_that(tmp_path):
    (path := tmp_path / "export.xls").write_text(FRAME.to_html())
    with pytest.raises(InputError, match="a web page"):
        read_articles(path)


def test_hugging_face_classes_are_read_by_name(tmp_path):
    features = {"text": {"_type": "Value"}, "label": {"_type": "ClassLabel", "names": ["هنر", "b"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({"text": list("xyz"), "label": [1, -1, 0]}, metadata=metadata)
    pq.write_table(table, path := tmp_path / "a.parquet")
    corpus = read_articles(path)
    assert corpus.rows["label"].to_pylist() == ["b", "هنر"]
    assert corpus.skipped == [{"row": "2", "reason": "no label"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<article>one</article>", "XML that is no RSS"),
        ("a.txt", "<DOC>one</DOC>\n<DOC>two</DOC>", "XML that is no RSS"),
        ("a.html", FRAME.to_html(), "a table in a web page"),
        ("a.txt", "-- MySQL dump 10\nINSERT INTO news", "the SQL format"),
        ("a.txt", "% notes\n@RELATION news\n", "the ARFF format"),
        ("a.txt", "- title: one\n  body: two\n", "the YAML format"),
        ("a.txt", ".DID\t1\n.Cat\tsport\none\n", "the Hamshahri format"),
        ("a.txt", "{'text': 'one'}\n{'text': 'two'}\n", "not valid JSON"),
        ("a.sql", "", r"\.sql files are not read"),
        ("a.dump", "one\ntwo\n", r"\.dump files are not read"),
    ],
)
def test_another_format_is_named_and_never_one_article(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        list(stream_articles(tmp_path / name))


@pytest.mark.parametrize("separator", "\t,|;")
def test_labelled_lines_with_no_header_are_not_one_article(tmp_path, separator):
    texts = [f"خبر شماره {number} از بازی دیروز" for number in range(6)]
    lines = (f"{'ab'[n % 2]}{separator}{text}\n" for n, text in enumerate(texts))
    (path := tmp_path / "a.txt").write_text("".join(lines), encoding="utf-8")
    (table,) = stream_articles(path, text="column 2")
    assert table["body"].to_pylist() == texts


@pytest.mark.parametrize(
    "text",
    [
        "A title\n\tAn indented paragraph.\n\tAnother one.",
        "First of all, this.\nSecond, that.\nThird, the rest of it.",
        "<p>A page</p><p>of two paragraphs</p>",
        "Sport\n1402 10:30\nThe match began.",
    ],
)
def test_one_article_stays_one(tmp_path, text):
    (path := tmp_path / "a.txt").write_text(text)
    assert [table["body"].to_pylist() for table in stream_articles(path)] == [[text]]


def each(form):
    return "".join(form.format(f"تیتر {n}", f"متن خبر شماره {n}") for n in range(4))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", each("title: {}\nbody: {}\n\n"), "titles and bodies"),
        ("a.txt", f"var news = {json.dumps(RECORDS)};", "titles and bodies"),
        ("a.txt", "news:\n" + each("  - name: {}\n    story: {}\n"), "YAML"),
        ("a.txt", "SET NAMES utf8;\n" + each("INSERT INTO t VALUES ('{}');\n"), "SQL"),
        ("a.html", each("<article><h2>{}</h2><p>{}</p></article>"), "lists many articles"),
        ("a.html", "<table><tr><td>متن</td></tr>" + each("<tr><td>{}</td></tr>"), "a table in"),
        ("a.jsonl", f"{json.dumps({'page': 1, 'news': RECORDS})}\n" * 2, "several articles"),
    ],
)
def test_many_articles_are_not_labelled_as_one(tmp_path, name, content, cause):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        list(stream_articles(path))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "---\ntitle: برد مهم\n---\nمتن: تیم ملی برد."),
        ("a.html", f"<article>{'تیم ملی برد. ' * 9}</article>" + each("<article>{}</article>")),
        ("a.json", json.dumps([{"title": "برد", "body": RECORDS}])),
    ],
)
def test_one_article_with_parts_or_teasers_is_one(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    assert sum(map(len, stream_articles(path))) == 1


def test_a_text_of_many_lines_is_announced_as_one_article(tmp_path):
    (path := tmp_path / "a.txt").write_text("تیم ملی برد.\n" * 60, encoding="utf-8")
    told = []
    assert sum(map(len, stream_articles(path, tell=told.append))) == 1
    assert "read as one article" in told[-1]
