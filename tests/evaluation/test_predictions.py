import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from tarazu.errors import InputError
from tarazu.evaluation import metrics
from tarazu.evaluation import predictions as files
from tarazu.evaluation.matching import match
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
    assert (tmp_path / "p.csv").read_text() == FORMAT_1.replace("format 1", "format 2")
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
    with pytest.raises(InputError, match="format 3 by a newer tarazu"):
        Predictions.parse(FORMAT_1.replace("format 1", "format 3").encode())


def test_a_released_file_gives_its_released_figures():
    test = Predictions.read(Path(__file__).parent / "released/format1-stack.csv").on("test")
    assert metrics.summary(test.y, test.probabilities, metrics.HEADLINE_METRICS) == {
        "accuracy": 0.9114,
        "macro_f1": 0.9052,
        "log_loss": 0.3497,
    }


@pytest.mark.parametrize(("layout", "kept"), [("whole", None), ("cut", 5), ("packed", 1)])
def test_each_released_layout_of_format_2_gives_its_figures(layout, kept):
    run = Predictions.read(Path(__file__).parent / f"released/format2-{layout}.csv")
    figures = metrics.summary(run.y, run.probabilities, metrics.HEADLINE_METRICS)
    assert (run.kept, *figures.values()) == (kept, 0.6333, 0.596, 1.3845)


def large(rows, size, skill):
    """A run with hashes for ids, long Persian class names, and a third of its rows reprints."""
    rng = np.random.default_rng(0)
    y, numbers = rng.integers(size, size=rows), np.arange(rows)
    scores = rng.normal(size=(rows, size))
    scores[numbers, y] += skill
    ids = [rng.bytes(8).hex() for _ in numbers]
    splits = np.where(numbers < rows // 2, "validation", "test")
    classes = [f"فرهنگی و هنری {code}" for code in range(size)]
    groups = np.where(numbers % 3 == 2, numbers - 1, numbers)
    return Predictions(ids, groups, splits, y, softmax(2 * scores, axis=1), classes)


@pytest.mark.parametrize(
    ("rows", "size", "skill", "kept"),
    [(4500, 900, 3, 10), (30_000, 12, 2.5, 2), (30_000, 40, 0, 1), (30_000, 2, 4, None)],
)
def test_a_large_study_fits_in_git_and_keeps_its_figures(tmp_path, rows, size, skill, kept):
    written = large(rows, size, skill)
    read = read_back(written, tmp_path)
    assert 11 * (tmp_path / "p.csv").stat().st_size < 13_500_000
    assert (read.kept, read.classes) == (kept, written.classes)
    for name in ("ids", "splits", "y"):
        np.testing.assert_array_equal(getattr(read, name), getattr(written, name))
    assert len({*zip(read.groups, written.groups, strict=True)}) == len({*read.groups})
    assert len({*read.groups}) == len({*written.groups})
    np.testing.assert_allclose(read.probabilities.sum(axis=1), 1)
    for name in ["accuracy", "macro_f1", "log_loss", "ece"] + ["auc", "brier"] * (size == 2):
        before, after = (metrics.METRICS[name](r.y, r.probabilities) for r in (written, read))
        assert after == pytest.approx(before, abs=1e-6)
    assert match(written, read).identical


def test_a_cut_file_keeps_names_for_plots_while_they_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 30_000)
    written = large(100, 40, 2)
    assert read_back(written, tmp_path).kept == 10
    with (tmp_path / "p.csv").open() as file:
        assert [row["label"] for row in csv.DictReader(file)] == [
            written.classes[code] for code in written.y
        ]


def test_a_cut_file_keeps_ties_bin_edges_and_zeros(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 0)
    rows = [[0.25] * 4, [0.8, 0, 0.1, 0.1], [0, 0.5, 0.5, 0], [0.3, 0.3, 0.4, 0], [0, 0, 1, 0]]
    written = run(rows)
    read = read_back(written, tmp_path)
    assert read.probabilities.argmax(axis=1).tolist() == [0, 0, 1, 2, 2]
    for metric in (metrics.log_loss, metrics.ece):
        before, after = (metric(r.y, r.probabilities) for r in (written, read))
        assert after == pytest.approx(before, abs=2e-5)
    whole = (tmp_path / "p.csv").read_text()
    for damaged in (whole[:-9], whole + "5,,t,0,0,x\n", whole + "5,,t,9,0,1\n"):
        with pytest.raises(InputError, match="damaged"):
            Predictions.parse(damaged.encode())
