"""A ranking as blocks for people, and as a picture."""

from collections.abc import Iterator
from pathlib import Path

from tarazu.evaluation.metrics import METRICS
from tarazu.review.layout import Block, Heading, Note, Table, Tone, number, setting
from tarazu.review.ranking import Ranking, Standing

_TONES: dict[Standing, Tone] = {Standing.BEST: "good", Standing.FAILED: "bad"}
_TIED = (Standing.SAME, Standing.TIED)


def ranking_blocks(ranking: Ranking) -> Iterator[Block]:
    yield Heading(_title(ranking))
    for warning in ranking.warnings:
        yield Note(f"Warning: {warning}", "bad")
    if ranking.shared:
        yield Note(f"Unlike {ranking.baseline}, every experiment has {_listed(ranking.shared)}.")
    winners = ["winner"] if ranking.study == "news" and not ranking.classifier else []
    rows: list[list[str | Note]] = [
        [
            run.name,
            *map(setting, run.params.values()),
            *(run.model or "" for _ in winners),
            number(run.value),
            number(run.p),
            Note(run.standing, _TONES.get(run.standing)),
        ]
        for run in ranking.runs
    ]
    header = ["run", *ranking.swept, *winners, ranking.metric, "Holm p", "standing"]
    yield Table(header, rows, "<" + ">" * (len(header) - 2) + "<")
    yield from _advice(ranking)


def plot_ranking(ranking: Ranking, path: Path) -> bool:
    """Draw the experiments that can be compared. False where there are fewer than two."""
    points = [
        run
        for run in ranking.runs
        if run.name != ranking.baseline and run.standing in (Standing.BEST, Standing.WORSE, *_TIED)
    ]
    if len(points) < 2:
        return False
    from tarazu.report.sweep_plot import Point, plot_sweep

    plot_sweep(
        path,
        [
            Point(run.params or {"run": run.name}, run.value or 0.0, run.standing != Standing.WORSE)
            for run in points
        ],
        _title(ranking),
        higher_is_better=METRICS[ranking.metric].higher_is_better,
    )
    return True


def _title(ranking: Ranking) -> str:
    return f"{ranking.classifier or ranking.study}: validation {ranking.metric}"


def _advice(ranking: Ranking) -> Iterator[Block]:
    standings = {run.name: run.standing for run in reversed(ranking.runs)}
    if Standing.TIED in standings.values():
        yield Note("Tied: these rows cannot tell it from the best, at 5% over the whole sweep.")
    for name, standing in standings.items():
        if standing == Standing.FAILED:
            yield Note(f"Why {name} failed: dvc queue logs {name}")
    best = next((run for run in ranking.runs if run.standing == Standing.BEST), None)
    if best is None or sum(run.value is not None for run in ranking.runs) < 2:
        return
    if standings[ranking.baseline] in (Standing.BEST, *_TIED):
        yield Note(f"No experiment is clearly better than {ranking.baseline}.")
    if best.name != ranking.baseline and ranking.swept:
        wanted = _listed(ranking.shared | best.params)
        yield Note(f"To keep {best.name}, set {wanted} in conf/ and run dvc repro.")


def _listed(settings: dict[str, object]) -> str:
    return ", ".join(f"{key}={setting(value)}" for key, value in settings.items())
