import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.read import read_articles
from tarazu.errors import InputError


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("delimited") / "a.csv"

    def read(content, **settings):
        path.write_text(content, encoding="utf-8")
        rows = read_articles(path, **settings).rows
        return list(zip(rows["body"].to_pylist(), rows["label"].to_pylist(), strict=True))

    return read


@given(
    texts=st.lists(st.text('سلab1 ,;|"\n'), min_size=1, max_size=8),
    separator=st.sampled_from(",;|\t"),
    label_first=st.booleans(),
)
def test_whatever_the_csv_module_writes_comes_back(read, texts, separator, label_first):
    rows = [(f"x{text}x", f"class{number % 2}") for number, text in enumerate(texts)]
    order = -1 if label_first else 1
    writer = csv.writer(content := io.StringIO(), delimiter=separator)
    writer.writerows(row[::order] for row in [("text", "label"), *rows])
    assert read(content.getvalue()) == rows


def test_a_cell_over_128_kb_is_whole(read):
    text = "واژه,\n" * 100_000 + "پایان"
    assert read(f'text,label\n"{text}",a\nb,c\n') == [(text, "a"), ("b", "c")]


@pytest.mark.parametrize(
    "texts",
    [
        ['"سلام" گفت', "دو", "سه"],
        ['"باز ماند', "دو", "سه"],
        ['"باز شد', "دو", 'بسته شد"'],
        ['"یک', '"دو', 'او "سه" گفت'],
    ],
)
def test_quotes_are_text_in_an_unquoted_tsv(read, texts):
    rows = [(text, f"c{number}") for number, text in enumerate(texts)]
    assert read("text\tlabel\n" + "".join(f"{t}\t{label}\n" for t, label in rows)) == rows


def test_a_whole_row_with_undoubled_quotes_is_taken_as_typed(read):
    assert read('text,label\n"go" he said,"a"\nb,c\n') == [('"go" he said', "a"), ("b", "c")]


def test_an_indented_paragraph_is_no_row(read):
    assert read('label\ttext\na\t"one\n\ttwo"\n') == [("one\n\ttwo", "a")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\n"one,a\ntwo,b\nthree",a\nfour,b\n', "row 2: a stray quote joins 3 lines"),
        ('id,label,text\n1,a,"one\n2,b,two"\n', "row 2: a stray quote joins 2 lines"),
        ('text,label\n"one,a\ntwo,b\n"three, too",a\n', "row 2: a stray quote"),
        ('text,label\none,a\n"two,b\nthree,a\n', "row 3: a quote opens and never closes"),
        ('label,text\na,"one\nmore"\nb,"tw', r"row 3 \(line 4\): .*cut off"),
        ('label\ttext\na\tone\nb\t"two\nmore', "row 3: .*cut off"),
        ("text,label\none,a\ntwo,b\nthr", "row 4: has 1 of the header's 2 cells"),
        ("text,label\none,a\ntwo, too,b\n", "row 3: has 3 cells"),
    ],
)
def test_a_broken_row_is_named(read, content, message):
    with pytest.raises(InputError, match=rf"a\.csv, {message}"):
        read(content)


def test_named_columns_find_the_header_under_notes(read):
    content = "Exported;today\nBy;desk\nmatn;noe\na, b;x\nc, d;y\n"
    assert read(content, text="Matn", label="noe") == [("a, b", "x"), ("c, d", "y")]


def test_a_file_with_no_header_keeps_its_first_row(read):
    text = " ".join(["واژه"] * 20)
    with pytest.raises(InputError, match='"column 1", "column 2"'):
        read(f"a\t{text}\nb\tc\n")
    assert read(f"a\t{text}\nb\tc\n", text="column 2", label="column 1") == [
        (text, "a"),
        ("c", "b"),
    ]


def test_a_repeated_name_must_be_told_apart(read):
    with pytest.raises(InputError, match=r'"label", "label \(2\)".*corpus\.label'):
        read("text,label,label\na,b,c\n")
    assert read("text,label,label\na,b,c\n", label="label (2)") == [("a", "c")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (["label", "text"], ["sport", "The table\n1\tReds\n2\tBlues"]),
        (["text", "label"], ["Team\tPoints\nReds\t3\nBlues", "sport"]),
        (["id", "label", "text"], ["9", "sport", "The table\n1\tReds\t3\n2\tBlues\t1"]),
    ],
)
def test_tabs_inside_a_quoted_cell_make_no_rows(read, header, row):
    rows = [{"id": str(n), "label": "economy", "text": f"text {n}"} for n in range(1, 5)]
    rows.append(dict(zip(header, row, strict=True)))
    writer = csv.writer(content := io.StringIO(), dialect="excel-tab")
    writer.writerows([header, *([row[name] for name in header] for row in rows)])
    assert read(content.getvalue()) == [(row["text"], row["label"]) for row in rows]


def test_quotes_around_labelled_lines_are_text(read):
    rows = [("a", "sport"), ("b", "art"), ('"c', "art"), ("d", "sport"), ('e"', "art")]
    assert read("text\tlabel\n" + "".join(f"{t}\t{label}\n" for t, label in rows)) == rows


def test_a_file_that_stops_inside_its_last_label_makes_no_new_class(read):
    start = "text,label\n" + "one,sport\ntwo,art\n" * 4
    with pytest.raises(InputError, match=r'row 10: the file stops at "spo", as if cut off inside'):
        read(f"{start}three,spo")
    for end in ("spo\n", '"spo"', "sport", "arts", "spo\nfour,spo"):
        assert read(f"{start}three,{end}")[8] == ("three", end.split()[0].strip('"'))


def test_a_short_row_before_others_is_not_called_cut_off(read):
    with pytest.raises(InputError, match="row 3: has 1 of") as error:
        read("text,label\none,a\ntwo\nthree,b\n")
    assert "cut off" not in str(error.value)


def test_a_quote_that_stays_open_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("tarazu.corpus.delimited.MAX_CHARACTERS", 100)
    with pytest.raises(InputError, match="row 2, where a quote may never close"):
        read('text,label\n"one,a\n' + "two,b\n" * 50)


@pytest.mark.parametrize(
    "content",
    [
        "```csv\ntext,label\nگل,a\nسکه,b\n```\n",
        "| text | label |\n|:---|---:|\n| گل | a |\n| سکه | b |\n",
    ],
)
def test_markdown_around_a_table_is_no_row(read, content):
    assert read(content) == [("گل", "a"), ("سکه", "b")]
