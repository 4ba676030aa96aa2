import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.errors import InputError
from tarazu.evaluation import metrics
from tarazu.evaluation.predictions import Predictions

FORMAT_1 = """\
id (format 1),group,split,label,predicted,p:=cmd,p:ورزشی
a,,validation,'=cmd,'=cmd,0.75,0.25
b,a,validation,ورزشی,'=cmd,1,1.2346e-09
c,,test,ورزشی,ورزشی,0,1
"""


def run(probabilities, classes=None):
    rows, size = np.shape(probabilities)
    y = np.arange(rows) % size
    return Predictions(
        range(rows), range(rows), ["test"] * rows, y, probabilities, classes or range(size)
    )


def read_back(predictions, folder):
    predictions.write(folder / "p.csv")
    return Predictions.read(folder / "p.csv")


def test_the_format_is_fixed(tmp_path):
    probabilities = [[0.75, 0.25], [1 - 1.23456e-9, 1.23456e-9], [1e-20, 1]]
    splits = ["validation", "validation", "test"]
    written = Predictions(
        list("abc"), [7, 7, 3], splits, [0, 1, 1], probabilities, ("=cmd", "ورزشی")
    )
    read = read_back(written, tmp_path)
    assert (tmp_path / "p.csv").read_text() == FORMAT_1
    assert (read.classes, read.y.tolist()) == (written.classes, [0, 1, 1])
    assert read.groups[0] == read.groups[1] != read.groups[2]
    assert read.on("validation").ids.tolist() == ["a", "b"]


@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="\r")),
        min_size=2,
        max_size=2,
        unique=True,
    )
)
def test_any_class_name_survives(tmp_path_factory, classes):
    read = read_back(run(np.eye(2), classes), tmp_path_factory.getbasetemp())
    assert (list(read.classes), read.y.tolist()) == (classes, [0, 1])


def test_rounding_keeps_the_metrics(tmp_path):
    written = run(np.random.default_rng(0).dirichlet([0.1] * 6, 200))
    read = read_back(written, tmp_path)
    for metric in metrics.METRICS.values():
        exact = metric(written.y, written.probabilities)
        assert metric(read.y, read.probabilities) == pytest.approx(exact, abs=1e-5, rel=1e-3)


@pytest.mark.parametrize("size", [2, 3, 10, 100])
def test_rounding_keeps_the_label_in_a_near_tie(tmp_path, size):
    read = read_back(run((1 + 1e-9 * (np.eye(size) - 1 / size)) / size), tmp_path)
    assert read.probabilities.argmax(axis=1).tolist() == list(range(size))
    with (tmp_path / "p.csv").open() as file:
        assert all(row["label"] == row["predicted"] for row in csv.DictReader(file))


@pytest.mark.parametrize(
    "content",
    ["", "a,b\n1,2\n", FORMAT_1[:-3], FORMAT_1 + "<<<<<<< HEAD\n", FORMAT_1.replace("0.75", "nan")],
)
def test_a_damaged_file_is_named(content):
    with pytest.raises(InputError, match=r"p\.csv is damaged"):
        Predictions.parse(content.encode(), "p.csv")


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="format 2 by a newer tarazu"):
        Predictions.parse(FORMAT_1.replace("format 1", "format 2").encode())
