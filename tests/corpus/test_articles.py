import pyarrow as pa
import pytest

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.read import read_articles


def identified(bodies, labels):
    columns = {"row": map(str, range(len(bodies))), "label": labels, "body": bodies}
    return identify_articles(
        pa.table({k: pa.array(v, "large_string") for k, v in columns.items()}), 0.5
    )


def test_ids_ignore_spelling_order_and_labels():
    first, labels, _ = identified(["کشتی ملی", "قیمت طلا"], "ab")
    second, _, _ = identified(["<p>قيمت طلا</p>", "كشتي ملي"], "cc")
    assert first["id"] == second["id"]
    assert [labels.classes[code] for code in labels.y] == [
        "ab"[int(r)] for r in first["row"].to_pylist()
    ]


@pytest.mark.parametrize("others", [[], ["قیمت طلا"]])
def test_rows_with_no_words_are_left_out_and_named(others):
    articles, labels, wordless = identified(
        ["<img src=a.jpg>", *others, "—"], "a" + "b" * len(others) + "c"
    )
    assert articles["body"].to_pylist() == others
    assert labels.classes == ("b",) * len(others)
    assert wordless == ["0", str(len(others) + 1)]


def test_an_article_in_the_label_cell_is_listed_and_never_a_class(tmp_path):
    (tmp_path / "a.csv").write_text(f"text,label,section\nیک,,ورزشی\nدو,,{'خبر ' * 60}\n")
    corpus = read_articles(tmp_path / "a.csv")
    assert corpus.rows["label"].to_pylist() == ["ورزشی"]
    assert [row["row"] for row in corpus.skipped] == ["3"]
