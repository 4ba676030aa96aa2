from contextlib import contextmanager
from itertools import product

import pytest
from matplotlib.figure import Figure

from tarazu.report import sweep_plot
from tarazu.report.sweep_plot import Point, plot_sweep


@pytest.fixture
def draw(monkeypatch):
    """Plot runs, best first, and return the axes."""
    axes = Figure().subplots()
    monkeypatch.setattr(sweep_plot, "drawing", contextmanager(lambda *_: (yield axes)))

    def draw(*settings):
        points = [Point(each, 0.1 * place, place == 0) for place, each in enumerate(settings)]
        plot_sweep(None, points, "title", "loss", higher_is_better=False)
        return axes

    return draw


def texts(labels):
    return [label.get_text() for label in labels]


def test_one_number_gives_a_line_in_its_order(draw):
    axes = draw({"l2": 1}, {"l2": 100}, {"l2": 0.01})
    assert axes.get_xscale() == "log"
    assert axes.lines[0].get_xydata().tolist() == [[0.01, 0.2], [1, 0], [100, 0.1]]


def test_two_settings_give_a_heat_map_with_gaps_for_missing_runs(draw):
    axes = draw(*[{"C": c, "gamma": g} for c, g in product([10, 2], ["scale", 0.1])][:3])
    assert texts(axes.get_xticklabels()) == ["2", "10"]
    assert texts(axes.get_yticklabels()) == ["0.1", "scale"]
    assert axes.images[0].get_array().tolist() == [[None, 0.1], [0.2, 0]]
    assert [text.get_fontweight() for text in axes.texts] == ["bold", "normal", "normal"]


def test_keys_that_move_together_share_an_axis(draw):
    axes = draw({"order": "original", "stem": True}, {"order": "first", "stem": False})
    assert (axes.get_xlabel(), texts(axes.get_xticklabels())) == ("order", ["first", "original"])
    assert not axes.images


def test_any_value_is_drawn_as_text(tmp_path):
    values = [r"$\x$", [1, 2], None, {"a": 1}, "ورزشی"]
    points = [Point({"a": v, "b": k % 2, "c": k // 2}, 0.5, True) for k, v in enumerate(values)]
    plot_sweep(tmp_path / "sweep.png", points, "title", "loss", higher_is_better=True)
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


def test_the_training_share_gives_one_curve_for_each_other_setting(draw):
    axes = draw(*[{"a": a, "split.train_share": s} for a, s in product("xy", [1, 0.5])])
    assert [line.get_xydata().tolist() for line in axes.lines] == [
        [[0.5, 0.1], [1, 0]],
        [[0.5, pytest.approx(0.3)], [1, 0.2]],
    ]
    assert texts(axes.get_legend().texts) == ["x", "y"]
