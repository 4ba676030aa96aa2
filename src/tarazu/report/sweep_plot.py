"""A metric over swept settings: a line for one, a heat map for more, or learning curves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from tarazu.errors import shortened
from tarazu.report.drawing import BLUE, ORANGE, drawing

_LONGEST_LABEL = 28
_MOST_INCHES = 24
_MARKERS = "os^Dv<>p"  # curves stay apart in black and white
TRAIN_SHARE = "split.train_share"


class Point(NamedTuple):
    """One setting's figure."""

    settings: dict[str, Any]
    value: float
    contender: bool  # the best, or not to be told from it
    std: float | None = None  # over seeds


class Axis(NamedTuple):
    """The values that some settings take, in order."""

    name: str
    levels: list[tuple[Any, ...]]
    places: list[int]  # each point's level


def plot_sweep(
    path: Path, points: Sequence[Point], title: str, metric: str, higher_is_better: bool
) -> None:
    """Draw `points`, which come best first, as a PNG, PDF or SVG."""
    first, *others = sorted(_independent_keys(points), key=lambda key: key != TRAIN_SHARE)
    across, down = _axis(points, [first]), _axis(points, others)
    heat_map = bool(others) and first != TRAIN_SHARE
    width = np.clip(2.6 + 0.8 * len(across.levels), 5.2, _MOST_INCHES)
    height = np.clip(1.6 + 0.45 * len(down.levels), 3.8, _MOST_INCHES)
    key = f"{'Bold' if heat_map else 'Filled'}: the best, or tied with it"
    with drawing(path, width, height) as axes:
        if heat_map:
            draw_heat_map(axes, points, across, down, higher_is_better)
        else:
            draw_lines(axes, points, across, down)
            axes.set_ylabel(metric)
            key += ". Bars: SD over seeds" if any(point.std for point in points) else ""
        label = "Share of the training rows" if first == TRAIN_SHARE else across.name
        axes.set(title=f"{title}\n{key}", xlabel=label)


def draw_lines(axes: Axes, points: Sequence[Point], across: Axis, lines: Axis) -> None:
    """One line along `across` for each level of `lines`."""
    levels = [level for (level,) in across.levels]
    ordered = all(map(_is_number, levels))  # choices have no order for a line to follow
    ticks = np.array(levels if ordered else range(len(levels)), float)
    if not ordered:
        axes.set_xlim(-0.5, len(levels) - 0.5)
    elif ticks[0] > 0 and ticks[-1] >= 30 * ticks[0]:
        axes.set_xscale("log")
    for line, level in enumerate(lines.levels):
        own = [
            k for k in np.argsort(across.places, kind="stable").tolist() if lines.places[k] == line
        ]
        x, y = ticks[np.take(across.places, own)], [points[k].value for k in own]
        colour, marker = (BLUE, ORANGE, f"C{line}")[min(line, 2)], _MARKERS[line % len(_MARKERS)]
        if ordered:
            axes.plot(x, y, color=colour, linewidth=1.2)
        axes.errorbar(x, y, [points[k].std or 0 for k in own], fmt="none", ecolor=colour, lw=1)
        fills = [colour if points[k].contender else "white" for k in own]
        axes.scatter(
            x, y, 48, fills, marker=marker, edgecolors=colour, zorder=3, label=_label(level)
        )
    if len(lines.levels) > 1:
        axes.legend(title=lines.name)
    axes.set_xticks(ticks, list(map(_label, across.levels)))
    axes.minorticks_off()
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="y", alpha=0.3)


def draw_heat_map(
    axes: Axes, points: Sequence[Point], across: Axis, down: Axis, higher_is_better: bool
) -> None:
    """One cell for each pair of levels, darker where it is better."""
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
