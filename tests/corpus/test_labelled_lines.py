import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

from tarazu.corpus.numeric import read_numeric_table, stream_rows
from tarazu.corpus.read import read_articles, stream_articles
from tarazu.corpus.sources import read_all_records
from tarazu.errors import InputError


@pytest.mark.parametrize("form", ["__label__{0} {1}", "{1} __label__{0}", "__label__{0} , {1}"])
@pytest.mark.parametrize("name", ["a.txt", "a.train"])
def test_fasttext_lines_are_articles(tmp_path, form, name):
    rows = [("ورزشی", "تیم شهر, برد"), ("art,film", "a film")]
    (path := tmp_path / name).write_text("\n\n".join(form.format(*r) for r in rows), "utf-8")
    table = read_articles(path).rows
    assert list(zip(*table.select(["label", "body"]).to_pydict().values(), strict=True)) == rows
    assert next(stream_articles(path))["body"] == table["body"]


def test_fasttext_lines_under_a_title_are_not_one_article(tmp_path):
    (path := tmp_path / "a.txt").write_text("Today\n__label__a one\n__label__b two\n")
    assert next(stream_articles(path))["body"].to_pylist() == ["Today", "one", "two"]


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize("name", ["a.libsvm", "a1a", "a.txt"])
def test_libsvm_gives_back_what_scikit_learn_wrote(tmp_path, zero_based, name):
    X, y = np.array([[0, 0, 0, 0], [0.5, 0, 2, -1e-9], [0, 0, 3, 5]]), [1, -1, 1]
    path = str(tmp_path / name)
    dump_svmlight_file(X, y, path, zero_based=zero_based, comment="a note", query_id=[1, 1, 2])
    (records,) = read_all_records(path, [])
    *features, label = map(records.cells, records.names)
    assert (np.transpose(features).tolist(), label) == (X.tolist(), ["1", "-1", "1"])


@pytest.mark.parametrize(
    ("line", "message"), [("1 2:", "line 2: not one label"), ("1 999999999:1", "limit of 100,000")]
)
def test_a_faulty_libsvm_file_says_why(tmp_path, line, message):
    (tmp_path / "a.libsvm").write_text(f"0 1:2\n{line}\n")
    with pytest.raises(InputError, match=message):
        read_all_records(tmp_path / "a.libsvm", [])


def test_new_libsvm_rows_may_all_omit_the_last_features(tmp_path):
    (tmp_path / "old.libsvm").write_text("0 1:2 3:1\n1 2:5\n")
    (tmp_path / "new.libsvm").write_text("0 1:7\n")
    *_, columns = read_numeric_table(tmp_path / "old.libsvm")
    (rows,) = stream_rows(tmp_path / "new.libsvm", columns, print)
    assert rows.values.tolist() == [[7, 0, 0]]
