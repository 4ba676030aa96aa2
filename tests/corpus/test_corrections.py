"""A corrections file, as editors and their spreadsheets really save it."""

import json

import numpy as np
import pytest
from openpyxl import Workbook

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.corrections import audit_corrections, id_cell, left_behind, read_corrections
from tarazu.corpus.identity import spell_ids
from tarazu.corpus.read import read_articles
from tarazu.corpus.split import UNDECIDED, Labels
from tarazu.errors import InputError
from tarazu.files import write_csv

CLASSES = ("007", "=1+1", "'tis", "اقتصادی", "سیاسی", "ورزشی")
# Excel takes the first three for numbers.
IDS = ["0001234567890123", "1234567890123456", "12345678901e2345", "9f2c41d07be3a1c8"]
LABELS = Labels(
    np.array([int(i, 16) for i in sorted(IDS)], np.uint64), np.arange(4), np.full(4, 4), CLASSES
)


def chosen(path, labels=LABELS, **options):
    codes = read_corrections(path, labels, **options).chosen
    return [None if code == UNDECIDED else labels.classes[code] for code in codes]


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "corrections.csv").write_bytes(text.encode(encoding))
        return tmp_path / "corrections.csv"

    return write


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("yeh", "ي?")
def test_the_sheet_survives_excel(file, separator, encoding, yeh):
    choices = ["ورزشی", "", "7", " اقتصادی "]
    lines = [("label", "correction", "id")]
    lines += [("سیاسی", choice, id_cell(id_)) for choice, id_ in zip(choices, IDS, strict=True)]
    text = "".join(separator.join(line) + "\r\n" for line in [*lines, ("", "", "")])
    path = file(text.replace("ی", yeh), encoding)
    assert chosen(path) == ["ورزشی", None, "007", "اقتصادی"]
    assert read_corrections(path, LABELS).blank == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1256"])
def test_a_file_of_one_line_is_read(file, encoding):
    assert chosen(file(f"id;label\r\n{IDS[3]};ورزشي\r\n", encoding))[3] == "ورزشی"


def test_only_ids_that_look_like_numbers_are_guarded():
    assert list(map(id_cell, IDS)) == [f"#{IDS[0]}", f"#{IDS[1]}", f"#{IDS[2]}", IDS[3]]


def test_formula_guards_may_stay_or_go(file, tmp_path):
    write_csv(tmp_path / "a.csv", [("id", "label"), (IDS[0], "=1+1"), (IDS[1], "'tis")])
    assert "'=1+1" in (tmp_path / "a.csv").read_text()
    for path in tmp_path / "a.csv", file(f"id,label\n'{IDS[0]},=1+1\n{IDS[1]},'tis\n"):
        assert chosen(path) == ["=1+1", "'tis", None, None]


def test_a_workbook_may_drop_zeros_but_not_digits(tmp_path):
    def workbook(*rows):
        book = Workbook()
        for row in [("شناسه", "برچسب"), *rows]:
            book.active.append(row)
        book.save(tmp_path / "corrections.xlsx")
        return tmp_path / "corrections.xlsx"

    assert chosen(workbook((int(IDS[0]), 7), (IDS[3], None))) == ["007", None, None, None]
    with pytest.raises(InputError, match="row 2: a spreadsheet has rounded the id"):
        chosen(workbook((1234567890123450.0, 7)))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1.23457E+15;ورزشی", "row 2: a spreadsheet has rounded the id"),
        ("1,23457E+15;ورزشی", "row 2: a spreadsheet has rounded the id"),
        (f"{IDS[3]};ورزش", 'row 2: "ورزش" is no class. Choose one of "007"'),
        (";ورزشی", "row 2: has a label but no id"),
        (f"{IDS[3]};ورزشی\n{IDS[3].upper()};سیاسی", 'row 3: .* but row 2 chooses "ورزشی"'),
        ("aaaaaaaaaaaaaaaa;ورزشی", "no article has any of its ids"),
    ],
)
def test_faults_name_their_row(file, lines, message):
    with pytest.raises(InputError, match=message):
        chosen(file(f"id;label\n{lines}\n"))


def test_a_file_needs_ids_and_choices(file):
    with pytest.raises(InputError, match='needs the columns "id" and "label"'):
        chosen(file(f"id,suggested\n{IDS[3]},ورزشی\n"))
    with pytest.raises(InputError, match=r'row 2: .*"correction" is empty'):
        chosen(file(f"id,label,correction\n{IDS[3]},ورزشی,\n"))
    with pytest.raises(InputError, match=r'row 3: .*"correction" is empty'):
        chosen(file(f"id,label,correction\n{IDS[0]},سیاسی,ورزشی\n{IDS[3]},ورزشی,\n"))
    for text in "id,label\n", f"id,label,correction\n{IDS[3]},سیاسی,\n":
        assert chosen(file(text)) == [None] * 4


def test_repeated_lines_unknown_ids_and_old_names(file):
    path = file(f"id,label\n{IDS[3]},ورزشی\n{IDS[3]},Football\ngone,ورزشي\n")
    found = read_corrections(path, LABELS, renamed={"football": "ورزشی", "old": None})
    assert found.chosen.tolist() == [UNDECIDED] * 3 + [5]
    assert found.unknown == [("4", "gone", "ورزشی")]


def test_the_archives_own_ids_serve_where_they_are_not_in_doubt(file):
    own = ["0042", "", "7", "007"]
    assert chosen(file("id,label\n42.0,ورزشی\n007,007\n0,007\n"), own_ids=own) == [
        "ورزشی",
        None,
        None,
        "007",
    ]
    with pytest.raises(InputError, match='row 2: 2 different articles have the id "7"'):
        chosen(file("id,label\n7,ورزشی\n"), own_ids=own)


def ingest(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    corpus = read_articles(path).rows
    order, labels = identify_articles(corpus, np.array(corpus["label"].to_pylist(), object))
    return [rows[at] for at in order], labels


def test_ids_outlast_a_new_order_and_new_rows_and_copies_follow(sample, tmp_path, file):
    rows = [{"body": row["body"], "label": "bc"[at % 2]} for at, row in enumerate(sample[:40])]
    story = {"body": " ".join(row["body"] for row in sample[40:44]), "label": "b"}
    before, labels = ingest(tmp_path / "a.jsonl", [*rows[:20], story])
    path = file(f"id,label\n{spell_ids(labels.ids)[before.index(story)]},c\n")

    # The copy's label sorts first, so it takes over the very id that the file gives.
    copy, reprint = story | {"label": "a"}, story | {"body": story["body"] + " پایان پیام"}
    after, labels = ingest(tmp_path / "b.jsonl", [reprint, story, *rows[::-1], copy])
    labels = Labels(**vars(labels) | {"corrections": read_corrections(path, labels).chosen})
    changed = [after[at] for at in np.flatnonzero(labels.corrected != labels.y)]
    assert changed == [copy, story] and set(labels.corrected[labels.decided]) == {2}
    assert np.flatnonzero(left_behind(labels) == 2).tolist() == [after.index(reprint)]
    audit = audit_corrections(labels, list(map(str, range(len(after)))))
    assert audit["near_duplicates"] == [{"row": str(after.index(reprint)), "label": "b"}]
    assert (len(audit["changed"]), audit["confirmed"]) == (2, [])


def test_only_web_links_are_kept(sample, tmp_path):
    links = ["https://a.example/خبر?x=1&y=2", " HTTP://b.example ", "javascript:alert(1)//http://c"]
    links += ["file:///etc/hosts", "//d.example", "data:text/html,x", "http://e.example/\nx", None]
    rows = [{"body": row["body"], "label": "ab"[at % 2]} for at, row in enumerate(sample[:8])]
    rows = [row | {"newsLink": link} for row, link in zip(rows, links, strict=True)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = read_articles(tmp_path / "a.jsonl").references["link"].to_pylist()
    assert found == [links[0], "HTTP://b.example", *[""] * 6]
