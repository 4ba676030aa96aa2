import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tarazu import InputError, read_corpus
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.read import stream_articles

ROWS = [
    {"Headline": "تیتر", "lead": "لید", "text": "متن\nدوم", "tags": ["گل", "جام"], "label": "a"},
    {"Headline": "تنها تیتر", "lead": "و لید", "text": "", "tags": [], "label": "b"},
    {"Headline": None, "lead": "", "text": " تنها متن ", "tags": ["ارز"], "label": "a"},
]


def filled(table):
    return [{k: v for k, v in row.items() if v and k != "id"} for row in table.to_pylist()]


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    return path


@pytest.mark.parametrize("kind", [list, tuple, iter, pd.Series, np.array, pa.array])
def test_a_string_is_a_body(kind):
    table = as_articles(kind(["یک", None, "دو"]), usual=["title", "story"])
    assert table.to_pydict() == {"body": ["یک", "", "دو"]}
    assert table.schema.types == [pa.large_string()]


def test_strings_and_dicts_mix():
    table = as_articles(["یک", {"content": "دو", "title": "سه"}, float("nan"), pd.NA, {}])
    assert table.to_pydict() == {"title": ["", "سه", "", "", ""], "body": ["یک", "دو", "", "", ""]}
    assert as_articles([]).to_pydict() == {"body": []}
    assert as_articles([{"body": None}], usual=["title", "body"]).to_pydict() == {"body": [""]}


def through_arrow(rows):
    return pa.Table.from_pylist(rows).to_pandas()  # its lists are NumPy arrays


@pytest.mark.parametrize("kind", [list, pd.DataFrame, pa.Table.from_pylist, through_arrow])
@pytest.mark.parametrize("names", [{}, {"text": ["text", "tags"]}, {"usual": ["lead", "text"]}])
def test_rows_in_memory_are_read_as_their_file_is(path, kind, names):
    (from_file,) = stream_articles(path, **names)
    assert as_articles(kind(ROWS), **names).equals(from_file.drop_columns("id"))
    assert ("tags" in from_file.column_names) == ("text" in names)


@pytest.mark.parametrize(
    "text", [None, "text", "Headline", ["Headline", "text"], ["lead", "text", "tags"]]
)
def test_the_frame_of_read_corpus_gives_the_articles_of_its_file(path, tmp_path, text):
    frame = read_corpus(path, text)
    frame.to_csv(tmp_path / "frame.csv")
    expected = list(filter(None, filled(next(stream_articles(path, text)))))
    articles = as_articles(frame, usual=text)
    assert filled(articles) == expected
    assert filled(next(stream_articles(tmp_path / "frame.csv", usual=text))) == expected
    assert ["\n".join(row.values()) for row in expected] == frame["text"].tolist()


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("متن", r"Pass \[text\]"),
        ({"title": "a"}, r"Pass \[article\]"),
        (np.zeros((2, 2)), "got a ndarray"),
        (["a", 3], "index 1 is of type int"),
        ([{"matn": "a"}], 'columns are "matn"'),
    ],
)
def test_what_is_no_list_of_articles_is_refused(X, message):
    with pytest.raises(InputError, match=message):
        as_articles(X)


def test_pandas_is_not_imported():
    code = (
        "import sys; from tarazu.corpus.in_memory import as_articles\n"
        "as_articles(as_articles(['a', None, {'title': 'b'}])); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
