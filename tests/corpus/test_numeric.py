import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.corpus.numbers import parse_number
from tarazu.corpus.numeric import read_numeric_table, stream_rows
from tarazu.corpus.table import Column
from tarazu.errors import InputError

X = [[1.5, 1234.0], [-2.0, 7.0]]


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (tmp_path / "a.csv").write_text(content, encoding="utf-8")
        *found, columns = read_numeric_table(tmp_path / "a.csv", **settings)
        return *found, [column.name for column in columns]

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
    values, y, classes, columns = read_numeric_table(path)
    names = [column.name for column in columns]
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
        ("1e200;1", 'row 4: "a" holds "1e200" among numbers'),
        ("-inf;1", 'row 4: "a" holds "-inf"'),
        ("1e999;1", 'row 4: "a" holds "1e999"'),
        ("#DIV/0!;1", 'row 4: "a" holds "#DIV/0!"'),
        ("1,234;1", 'row 4: "a" holds "1,234", which could be 1234 or 1.234'),
        ("3;", 'row 4: the label "label" is missing'),
        ("3;?", 'row 4: the label "label" is missing'),
        ("1.200;1", 'row 4: "a" holds "1.200", which could be 1.2 or 1200'),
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
        ("class,a,survived\n1,5,0\n2,6,1\n3,7,1\n", {}, 'any of "class", "survived" could'),
        ("class,a,ill\n1,5,0\n2,6,1\n3,7,1\n", {}, 'any of "class", "ill" could'),
        ("survived,class,a\n0,1,5\n1,2,6\n1,3,7\n", {}, 'any of "survived", "class" could'),
        ("a,target\n" + "".join(f"7,{n}.5\n" for n in range(30)), {}, "no set of classes"),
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


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ("a;label\n950;0\n1.200;1\n", {"decimal": ","}, [950, 1200]),
        ("a;label\n950;0\n1.200;1\n", {"decimal": "."}, [950, 1.2]),
        ("a;b;label\n950;0,5;0\n1.200;1;1\n", {}, [950, 1200]),
        ("a;b;label\n950;0.5;0\n1.200;1;1\n", {}, [950, 1.2]),
        ("a,label\n950,0\n1.200,1\n", {}, [950, 1.2]),
    ],
)
def test_the_table_or_the_setting_says_what_a_point_means(read, content, settings, expected):
    assert read(content, **settings)[0][:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["۹۸،۱۲۰", "۹۵۰"], [98120, 950]),
        (["۹۸،۱۲۰", "۹،۵"], [98.12, 9.5]),
        (["۱۲/۵", "۰/۲۵", "۱،۲۵۰/۵", "۷"], [12.5, 0.25, 1250.5, 7]),
        (["۱/۲۰۰/۰۰۰", "۰/۱۲۵", "۹۵۰"], [1200000, 0.125, 950]),
        (["12.5%", "-3 %", "٪۴۰", "۱۲/۵٪"], [0.125, -0.03, 0.4, 0.125]),
    ],
)
def test_persian_marks_and_percentages_are_numbers(read, cells, expected):
    rows = "".join(f"{cell},{at % 2}\n" for at, cell in enumerate(cells))
    assert read(f"a,label\n{rows}")[0][:, 0].tolist() == expected


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "${}", "{} تومان"])
def test_measurements_in_one_unit_are_numbers_and_new_rows_need_that_unit(tmp_path, form):
    numbers = [n + 0.5 for n in range(-2, 12)]
    rows = [f"{form.format(n)},A{at},{at % 2} doors,{at % 2}" for at, n in enumerate(numbers)]
    (path := tmp_path / "a.csv").write_text("\n".join(["a,code,kind,label", *rows, ",,,0"]))
    values, _, _, columns = read_numeric_table(path)
    np.testing.assert_array_equal(values[:, 0], [*numbers, np.nan])
    assert [bool(column.categories) for column in columns] == [False, True, True]
    path.write_text(f"a,b\n{form.format(3)},x\n4,y\n")
    assert next(stream_rows(path, columns[:1], print)).values.tolist() == [[3], [4]]
    path.write_text("a,b\n3 lb,x\n")
    with pytest.raises(InputError, match='"a" holds "3 lb" among numbers'):
        next(stream_rows(path, columns[:1], print))


def test_a_percentage_among_plain_numbers_is_refused(tmp_path):
    rows = [f"{5 * n},{n % 2}" for n in range(20)]
    (path := tmp_path / "a.csv").write_text("\n".join(["a,label", *rows]))
    columns = read_numeric_table(path)[3]
    path.write_text("\n".join(["a,label", *rows, "90%,1"]))
    for read in read_numeric_table, lambda path: next(stream_rows(path, columns, print)):
        with pytest.raises(InputError, match='"a" holds "90%" among numbers'):
            read(path)


@pytest.mark.parametrize("cell", ["1/2", "۱۳۹۷/۰۴/۲۷", "۱۴۰۲/۱", "۱۰/۵۰۰", "%", "5%5"])
def test_a_fraction_or_a_date_is_no_number(cell):
    assert np.isnan(parse_number(cell, "."))


@pytest.mark.parametrize("missing", ["", "?", " ? ", "NA", "N/A", "NaN", "null", "#N/A"])
def test_a_missing_number_is_nan(read, missing):
    values = read(f"a,label\n1,0\n{missing},1\n3,1\n")[0]
    np.testing.assert_array_equal(values[:, 0], [1, np.nan, 3])


def test_text_becomes_categories_and_any_number_of_classes_is_ordered(tmp_path):
    rows = ["Red,2,10", "red ,3+,9", "?,2,10", "آبي,3+,2", "آبی,4,2", "NA,3+,9", "red,4,9"]
    (tmp_path / "a.csv").write_text("\n".join(["colour,doors,label", *rows]), encoding="utf-8")
    values, y, classes, (colour, doors) = read_numeric_table(tmp_path / "a.csv")
    assert (classes, y.tolist()) == (("2", "9", "10"), [2, 1, 2, 0, 0, 1, 1])
    assert (colour.categories[:2], doors.categories) == (("", "red"), ("", "2", "3+", "4"))
    assert values[:, 0].tolist() == [1, 1, 0, 2, 2, 0, 1]


def test_a_repeated_word_does_not_turn_a_measurement_into_text(read):
    rows = "".join(f"{'unknown' if n % 4 == 3 else n / 8},{n % 2}\n" for n in range(40))
    with pytest.raises(InputError, match='row 5: "a" holds "unknown" among numbers'):
        read(f"a,label\n{rows}")


def test_row_numbers_are_no_feature_under_any_name(read):
    content = "sample,a,label\n" + "".join(f"{n + 1},{n % 7},{n // 15}\n" for n in range(30))
    assert read(content)[3] == ["a"]
    assert read(content, features=["sample"])[3] == ["sample"]


def test_the_label_and_all_that_is_left_out_are_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        table = {"id": [7, 8, 9], "category": list("xyz"), "target": [0, 1, 1], "a": [0, 1, 0]}
        pd.DataFrame(table).to_excel(book, sheet_name="data", index=False)
        pd.DataFrame({"unit": ["cm"], "of": ["a"]}).to_excel(book, sheet_name="key", index=False)
    told = []
    read_numeric_table(tmp_path / "a.xlsx", tell=told.append)
    for expected in ('The label is "target"', 'ids or notes: "id"', "Left out sheet key"):
        assert expected in " ".join(told)


def test_new_libsvm_rows_may_omit_a_models_last_features(tmp_path):
    (tmp_path / "a.libsvm").write_text("+1 1:0.5\n-1 2:3\n")
    columns = [Column(f"feature {index}") for index in (1, 2, 3)]
    (rows,) = stream_rows(tmp_path / "a.libsvm", columns, print)
    assert rows.values.tolist() == [[0.5, 0, 0], [0, 3, 0]]


@pytest.mark.parametrize(("other", "expected"), [("7", 1200), ("0.5", 1.2)])
def test_new_rows_take_the_trainings_decimal_mark_unless_they_show_one(tmp_path, other, expected):
    (tmp_path / "a.csv").write_text(f"a;b\n1.200;{other}\n")
    columns = [Column(name, decimal=",") for name in "ab"]
    (rows,) = stream_rows(tmp_path / "a.csv", columns, print)
    assert rows.values[0, 0] == expected
