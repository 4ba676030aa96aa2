import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.numbers import parse_number
from tarazu.corpus.numeric import read_numeric_table
from tarazu.errors import InputError

X = [[1.5, 1234.0], [-2.0, 7.0]]


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (tmp_path / "a.csv").write_text(content, encoding="utf-8")
        return read_numeric_table(tmp_path / "a.csv", **settings)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "a,b,label\n1.5,1234,1\n-2,7,0\n",
        ",a,b,Class\n0,1.5,1234,1.0\n1,-2,7,0\n",
        "Unnamed: 0,PatientId,a,b,y,Remarks\n0,5,1.5,1234,1,checked\n1,6,-2,7,0,\n",
        "ردیف,a,b,برچسب\n۱,۱٫۵,۱٬۲۳۴,۱\n۲,−۲,۷,۰\n",
        "a;b;label\n1,5;1.234;1\n-2;7;0\n",
        "a;b;label\n1,5;1\u00a0234,0;1\n2-;7;0\n",
        'a,b,label\n1.5,"1,234",1\n(2),7,0\n',
        "Measurements\n\na,b,ill\n1.5e0,1234,1\n-2,7,0\n-2,8,0\n-3,9,0\n",
        "a   b  label\n1.5 1234  1\n-2  7  0\n",
    ],
)
def test_a_table_reads_the_same_however_typed(read, content):
    values, y, classes, names = read(content)
    assert values.dtype == np.float64
    assert (values[:2].tolist(), y[:2].tolist(), names) == (X, [1, 0], ["a", "b"])
    assert [float(name) for name in classes] == [0, 1]


@pytest.mark.parametrize("form", ["excel", "parquet", "json"])
def test_other_formats_give_the_same_table(tmp_path, form):
    frame = pd.DataFrame(X, columns=["a", "b"], index=[8, 3]).assign(target=[True, False])
    path = tmp_path / f"a.{form.replace('excel', 'xlsx')}"
    getattr(frame, f"to_{form}")(path)
    values, y, classes, names = read_numeric_table(path)
    assert (values.tolist(), y.tolist(), classes, names) == (
        X,
        [1, 0],
        ("False", "True"),
        ["a", "b"],
    )


def test_a_table_with_no_header_keeps_its_first_row(read):
    values, y, _, names = read("5.1,3,no\n4.9,4,yes\n4.7,5,no\n")
    assert values.tolist() == [[5.1, 3], [4.9, 4], [4.7, 5]]
    assert (y.tolist(), names) == ([0, 1, 0], ["column 1", "column 2"])


def test_features_come_in_the_order_named(read):
    values, _, _, names = read("a,id,c,k\n1,2,x,0\n3,4,y,1\n", label="K", features=["id", "A"])
    assert (values.tolist(), names) == ([[2, 1], [4, 3]], ["id", "a"])


@pytest.mark.parametrize(
    "classes", [("2", "10"), ("-1", "+1"), ("no", "Yes"), ("n", "y"), ("خیر", "بله"), ("NA", "OK")]
)
@pytest.mark.parametrize("first", [0, 1])
def test_the_positive_class_ignores_row_order(read, classes, first):
    _, y, found, _ = read(f"a,label\n1,{classes[first]}\n2,{classes[1 - first]}\n")
    assert (found, y.tolist()) == (classes, [first, 1 - first])


@pytest.mark.parametrize(
    ("last_row", "message"),
    [
        (";1", 'row 4: "a" is empty'),
        ("NaN;1", 'row 4: "a" holds "NaN", which is not a finite number'),
        ("-inf;1", 'row 4: "a" holds "-inf"'),
        ("1e999;1", 'row 4: "a" holds "1e999"'),
        ("#DIV/0!;1", 'row 4: "a" holds "#DIV/0!"'),
        ("1,234;1", 'row 4: "a" holds "1,234", which could be 1234 or 1.234'),
        ("3;", 'row 4: the label "label" is empty'),
        ("3;2", 'row 4: "label" has 3 classes'),
    ],
)
def test_a_bad_cell_is_named(read, last_row, message):
    with pytest.raises(InputError, match=rf"a\.csv, {message}"):
        read(f"a;label\n1;0\n2;1\n{last_row}\n")


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("a,label\n1,x\n2,X\n", {}, "two classes are needed"),
        ("a,b\n0,1\n1,0\n", {}, r'"a", "b": set table\.label'),
        ("id,label\n1,0\n2,1\n", {}, "no column is left"),
        ("a,b\n1,0\n2,1\n", {"label": "b", "features": ["a", "b"]}, '"b" is the label'),
    ],
)
def test_an_unusable_table_says_why(read, content, settings, message):
    with pytest.raises(InputError, match=message):
        read(content, **settings)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_typed_numbers_equal_pythons(number):
    for text in (repr(number), f"{number:,.3f}"):
        expected = float(text.replace(",", ""))
        assert parse_number(text, ".") == expected
        assert parse_number(text.translate(str.maketrans(".,", ",.")), ",") == expected


@pytest.mark.parametrize("classes", [("ندارد", "دارد"), ("نیست", "هست"), ("-", "+")])
def test_having_is_the_positive_class(read, classes):
    assert read("a,label\n1,{}\n2,{}\n".format(*classes))[2] == classes


def test_an_index_is_a_feature_only_if_it_measures_something(read):
    assert read("index,شناسه مشتری,a,label\n0,71,1,0\n1,72,2,1\n")[3] == ["a"]
    assert read("index;a;label\n999;1,5;0\n1.001;2;1\n")[3] == ["a"]
    assert read("index,a,label\n101.5,1,0\n99,2,1\n")[3] == ["index", "a"]
