import numpy as np
import pyarrow as pa
import pytest

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.read import read_articles


def identified(bodies, names):
    return identify_articles(
        pa.table({"body": pa.array(bodies, "large_string")}), np.array([*names])
    )


def test_ids_ignore_spelling_order_and_labels():
    order, first = identified(["کشتی ملی", "قیمت طلا"], "ab")
    _, second = identified(["<p>قيمت طلا</p>", "كشتي ملي"], "cc")
    assert first.ids.tolist() == second.ids.tolist()
    assert [first.classes[code] for code in first.y] == ["ab"[row] for row in order]


def test_copies_that_differ_in_punctuation_have_one_order():
    bodies = ["قیمت طلا", "قیمت: طلا!", "کشتی ملی", "«قیمت» طلا"]
    forward, backward = (identified(rows, "aaaa")[0] for rows in (bodies, bodies[::-1]))
    assert forward.tolist() == (3 - backward).tolist()


@pytest.mark.parametrize("others", [[], ["قیمت طلا"]])
def test_rows_with_no_words_are_left_out(others):
    order, labels = identified(["<img src=a.jpg>", *others, "—"], "a" + "b" * len(others) + "c")
    assert order.tolist() == [1] * len(others)
    assert labels.classes == ("b",) * len(others)


def test_an_article_in_the_label_cell_is_listed_and_never_a_class(tmp_path):
    (tmp_path / "a.csv").write_text(f"text,label,section\nیک,,ورزشی\nدو,,{'خبر ' * 60}\n")
    corpus = read_articles(tmp_path / "a.csv")
    assert corpus.rows["label"].to_pylist() == ["ورزشی"]
    assert [row["row"] for row in corpus.skipped] == ["3"]
