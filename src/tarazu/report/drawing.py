"""The look that all figures share, and the reliability diagram of both studies."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tarazu.evaluation.curves import Reliability
from tarazu.files import replacing, write_text

BLUE, ORANGE, GREY = "#1f5fa8", "#d9730d", "#8a8f98"
DPI = 130
# Each format's metadata, less the dates and versions that would change its bytes.
FORMATS: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}
_STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titley": 1.02,  # a fixed place spares matplotlib from measuring every tick again
    "font.family": "DejaVu Sans",  # it ships with matplotlib, and covers Persian
    "legend.frameon": False,
    "pdf.fonttype": 42,  # embedded TrueType: publishers refuse the default, Type 3
    "svg.hashsalt": "tarazu",  # or its ids are random
    "text.parse_math": False,  # a label such as $x$ is text
}


@contextmanager
def drawing(
    path: Path, width: float = 5.2, height: float = 3.8, *, copies: Sequence[Path] = ()
) -> Iterator[Axes]:
    """Yield axes that are saved as PNG, PDF or SVG, by suffix, whatever matplotlibrc says."""
    defaults = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((width, height), DPI, layout="tight")
        yield figure.subplots()
        for file in (path, *copies):
            kind = file.suffix[1:].lower()
            with replacing(file) as scratch:
                figure.savefig(scratch, format=kind, metadata=FORMATS[kind])


def figures_in(folder: Path, for_print: Path, formats: Sequence[str]) -> Callable[..., Any]:
    """`drawing` by name: a PNG in `folder`, and a copy in `for_print` in each of `formats`."""
    # DVC warns of an empty folder.
    write_text(for_print / "README.txt", "Set report.print, as in [pdf, svg], for copies here.\n")

    def figure(name: str, *size: float) -> Any:
        copies = [for_print / f"{name}.{suffix}" for suffix in formats]
        return drawing(folder / f"{name}.png", *size, copies=copies)

    return figure


def draw_reliability(
    axes: Axes, curve: Reliability, rows: str, binary: bool, before: Reliability | None = None
) -> None:
    """Observed against claimed probability on `rows`, after calibration and perhaps `before`."""
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1, label="perfect")
    for points, colour, label in ((before, ORANGE, "uncalibrated"), (curve, BLUE, "calibrated")):
        if points is not None:
            sizes = 12 + 240 * points.rows / points.rows.sum()
            axes.plot(points.claimed, points.observed, color=colour, linewidth=1.2, label=label)
            axes.scatter(points.claimed, points.observed, sizes, colour, zorder=3, clip_on=False)
    axes.set(
        title=f"Reliability on {rows} rows (area shows rows)",
        xlabel="Probability given to the " + ("positive class" if binary else "chosen class"),
        ylabel="Share that are " + ("positive" if binary else "right"),
        xlim=(-0.03, 1.03),
        ylim=(-0.03, 1.03),
    )
    axes.legend()
