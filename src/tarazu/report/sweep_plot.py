"""A metric over swept settings: a line for one setting, and a heat map for more."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from tarazu.errors import shortened
from tarazu.report.drawing import BLUE, drawing

_LONGEST_LABEL = 28
_MOST_INCHES = 24


class Point(NamedTuple):
    settings: dict[str, Any]
    value: float
    contender: bool  # the best, or not to be told from it


class Axis(NamedTuple):
    name: str
    levels: list[tuple[Any, ...]]
    places: list[int]  # each point's level


def plot_sweep(path: Path, points: Sequence[Point], title: str, higher_is_better: bool) -> None:
    """`points` come best first."""
    first, *others = _independent_keys(points)
    across, down = _axis(points, [first]), _axis(points, others)
    width = np.clip(2.6 + 0.8 * len(across.levels), 5.2, _MOST_INCHES)
    height = np.clip(1.6 + 0.45 * len(down.levels), 3.8, _MOST_INCHES)
    with drawing(path, width, height) as axes:
        if others:
            draw_heat_map(axes, points, across, down, higher_is_better)
        else:
            draw_line(axes, points, across)
        marked = "Bold" if others else "Filled"
        axes.set(title=f"{title}\n{marked}: the best, or tied with it", xlabel=across.name)


def draw_line(axes: Axes, points: Sequence[Point], across: Axis) -> None:
    values, places = np.array([point.value for point in points]), np.array(across.places)
    levels = [level for (level,) in across.levels]
    if all(map(_is_number, levels)):
        ticks = np.array(levels, float)
        if ticks[0] > 0 and ticks[-1] >= 30 * ticks[0]:
            axes.set_xscale("log")
        order = np.argsort(places, kind="stable")
        axes.plot(ticks[places[order]], values[order], color=BLUE, linewidth=1.2)
    else:
        ticks = np.arange(len(levels), dtype=float)  # choices have no order for a line to follow
        axes.set_xlim(-0.5, len(levels) - 0.5)
    fills = [BLUE if point.contender else "white" for point in points]
    axes.scatter(ticks[places], values, 48, fills, edgecolors=BLUE, zorder=3)
    axes.set_xticks(ticks, list(map(_label, across.levels)))
    axes.minorticks_off()
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="y", alpha=0.3)


def draw_heat_map(
    axes: Axes, points: Sequence[Point], across: Axis, down: Axis, higher_is_better: bool
) -> None:
    cells: dict[tuple[int, int], Point] = {}
    for point, row, column in zip(points, down.places, across.places, strict=True):
        cells.setdefault((row, column), point)
    grid = np.full((len(down.levels), len(across.levels)), np.nan)
    for cell, point in cells.items():
        grid[cell] = point.value
    image = axes.imshow(grid, "Blues" if higher_is_better else "Blues_r", aspect="auto")
    for (row, column), point in cells.items():
        dark = np.mean(image.to_rgba(np.array(point.value))[:3]) < 0.55
        style: Any = {"color": "white" if dark else "black", "ha": "center", "va": "center"}
        weight = "bold" if point.contender else "normal"
        axes.text(column, row, f"{point.value:.4f}", fontweight=weight, fontsize=9, **style)
    axes.set_xticks(range(len(across.levels)), list(map(_label, across.levels)))
    axes.set_yticks(range(len(down.levels)), list(map(_label, down.levels)))
    axes.set_ylabel(down.name)


def _independent_keys(points: Sequence[Point]) -> list[str]:
    """One key for each set that moves together, as the keys of a config group do."""
    keys: dict[tuple[int, ...], str] = {}
    for key in points[0].settings:
        values = [repr(point.settings[key]) for point in points]
        keys.setdefault(tuple(map(values.index, values)), key)
    varying = [key for pattern, key in keys.items() if any(pattern)]
    return varying or list(keys.values())


def _axis(points: Sequence[Point], keys: Sequence[str]) -> Axis:
    def sort_key(level: tuple[Any, ...]) -> tuple[tuple[float, str], ...]:
        return tuple((value, "") if _is_number(value) else (np.inf, str(value)) for value in level)

    own = [tuple(point.settings[key] for key in keys) for point in points]
    levels = dict(sorted({sort_key(level): level for level in own}.items()))
    places = [list(levels).index(sort_key(level)) for level in own]
    return Axis(", ".join(keys), list(levels.values()), places)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _label(level: tuple[Any, ...]) -> str:
    text = ", ".join(f"{value:g}" if _is_number(value) else str(value) for value in level)
    return shortened(text, _LONGEST_LABEL)
