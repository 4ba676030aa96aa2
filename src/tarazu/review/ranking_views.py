"""A ranking as blocks for people, and as a picture."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from tarazu.errors import some_of
from tarazu.evaluation.repeats import CONTENDERS, Standing
from tarazu.review.layout import Block, Heading, Note, Table, Tone, listed, number, setting
from tarazu.review.ranking import Entry, Ranking

_TONES: dict[Standing, Tone] = {Standing.BEST: "good", Standing.FAILED: "bad"}
_COMPARED = (*CONTENDERS, Standing.WORSE)
_CURVE = "split.train_share"
_WIDEST_SETTINGS = 64  # characters, for all their columns together


def ranking_blocks(ranking: Ranking) -> Iterator[Block]:
    """The table of runs, and what to do next."""
    yield Heading(_title(ranking))
    for warning in ranking.warnings:
        yield Note(f"Warning: {warning}", "bad")
    if ranking.shared:
        yield Note(f"Unlike {ranking.baseline}, every experiment has {listed(ranking.shared)}.")
    # Runs from unlike sweeps would give a column to every setting that any of them touched.
    as_columns = sum(_column_width(ranking, key) for key in ranking.swept) <= _WIDEST_SETTINGS
    rows = [_cells(ranking, run, as_columns) for run in ranking.runs]
    header, cells = [title for title, _ in rows[0]], [[cell for _, cell in row] for row in rows]
    sides = ("<" + ">" * (header.index("standing", 1) - 1)).ljust(len(header), "<")
    yield Table(header, cells, sides)
    yield from map(Note, [*ranking.notes, *_advice(ranking)])


def plot_ranking(ranking: Ranking, path: Path) -> bool:
    """Draw the runs that can be compared. False where there are fewer than two."""
    runs = [run for run in ranking.runs if run.standing in _COMPARED]
    # The baseline is a point of its own only where it differs in swept settings alone.
    tried = [run.params for run in runs if run.name != ranking.baseline]
    runs = [
        run
        for run in runs
        if run.name != ranking.baseline
        or (
            not ranking.shared and run.params not in tried and (run.repeats or _CURVE in run.params)
        )
    ]
    if len(runs) < 2:
        return False
    from tarazu.report.sweep_plot import Point, plot_sweep

    points = [
        Point(
            {key: run.params.get(key, "unset") for key in ranking.swept} or {"run": run.name},
            run.value or 0.0,
            run.standing in CONTENDERS,
            run.std,
        )
        for run in runs
    ]
    plot_sweep(path, points, _title(ranking), ranking.metric, ranking.higher_is_better)
    return True


def _title(ranking: Ranking) -> str:
    return f"{ranking.classifier or ranking.study}: validation {ranking.metric}"


def _column_width(ranking: Ranking, key: str) -> int:
    values = (setting(run.params[key]) for run in ranking.runs if key in run.params)
    return max(map(len, [key, *values])) + 3


def _cells(ranking: Ranking, run: Entry, as_columns: bool) -> list[tuple[str, str | Note]]:
    """Each column's title, with this run's cell. Settings get a column each, or share the last."""
    cells: list[tuple[str, str | Note]] = [("run", run.name)]
    for key in ranking.swept if as_columns else ():
        cells.append((key, setting(run.params[key]) if key in run.params else ""))
    if any(each.repeats for each in ranking.runs):
        cells.append(("seeds", str(len({*run.repeats.values()}) or 1) if run.model else ""))
    if ranking.study == "news" and not ranking.classifier:
        cells.append(("winner", run.model or ""))
    spread = "" if run.std is None else f" ± {number(run.std)}"
    cells += [(ranking.metric, number(run.value) + spread), ("Holm p", number(run.p))]
    cells.append(("standing", Note(run.standing, _TONES.get(run.standing))))
    return cells if as_columns else [*cells, ("changes", _own_changes(ranking, run))]


def _own_changes(ranking: Ranking, run: Entry) -> str:
    """What this run alone changed from the baseline. A whole new section is only named."""
    changes = [
        f"+{key}" if isinstance(value, dict) else f"{key}={setting(value)}"
        for key, value in run.changed.items()
        if key not in ranking.shared
    ]
    return some_of([*changes, *(f"~{key}" for key in run.dropped)], most=3)


def _advice(ranking: Ranking) -> Iterator[str]:
    standings = {run.name: run.standing for run in reversed(ranking.runs)}
    compared = [run for run in ranking.runs if run.standing in _COMPARED]
    if any(run.repeats for run in ranking.runs):
        yield "Runs that differ only in seed are repeats of one setting: mean ± standard deviation."
        if len({frozenset(run.repeats.values()) for run in compared}) > 1:
            yield "These settings ran with different seeds, and are compared on those they share."
    if Standing.TIED in standings.values():
        yield "Tied: these rows cannot tell it from the best, at 5% over the whole sweep."
    for name, standing in standings.items():
        if standing == Standing.FAILED:
            yield f"Why {name} failed: dvc queue logs {shlex.quote(name)}"
    if len(compared) < 2 or ranking.swept == [_CURVE]:  # a learning curve is no contest
        return
    if standings.get(ranking.baseline) in CONTENDERS:
        yield f"No experiment is clearly better than {ranking.baseline}."
    if (best := compared[0]).changed or best.dropped:
        changes = [f"sets {listed(best.changed)}"] if best.changed else []
        changes += [f"drops {some_of(best.dropped)}"] if best.dropped else []
        command = f"tarazu promote {shlex.quote(best.name)}"
        yield f"To keep {best.name}, which {' and '.join(changes)}: {command}"
