"""The paper's table: each classifier on each corpus, over the runs that differ only in seed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tarazu.errors import InputError
from tarazu.evaluation.metrics import Metric
from tarazu.evaluation.repeats import Standing, standings
from tarazu.review.changes import same_inputs
from tarazu.review.layout import listed
from tarazu.review.revisions import Revision
from tarazu.review.staleness import stale_warning
from tarazu.review.studies import NEWS, SVM_ONLY_SETTINGS, Run, cut_note, read_run
from tarazu.study import paths
from tarazu.study.nested import differences
from tarazu.study.params import Params, section

# Settings that belong to one classifier, or that change no classifier's predictions.
_NOT_SHARED = {
    *("seed", "classifiers", "features", "metrics", "selection", "report", "compute"),
    *SVM_ONLY_SETTINGS,
}


@dataclass(frozen=True)
class Cell:
    """One classifier's metric on one corpus."""

    corpus: str
    classifier: str
    split: str
    metric: str
    mean: float | None
    std: float | None  # over repeats; None for one run
    repeats: int
    standing: Standing
    p: float | None  # against the corpus's best, Holm-corrected
    seeds: list[int]


@dataclass(frozen=True)
class PaperTable:
    """The cells, corpus by corpus and best first, with what a caption should say of them."""

    cells: list[Cell]
    notes: list[str]
    warnings: list[str]


@dataclass
class _Column:
    """The runs that share a corpus, its code, and every setting that all classifiers share."""

    first: Revision
    settings: Params
    runs: list[Revision] = field(default_factory=list)

    @property
    def corpus(self) -> str:
        return paths.corpus_name(str(section(self.settings, "corpus").get("path", "corpus")))


def paper_table(
    states: Mapping[Revision, str], metrics: Sequence[Metric], split: str, corpora: Sequence[str]
) -> PaperTable:
    """Gather the finished runs of `states`, the baseline first. Empty `corpora` means all."""
    revisions, left_out = _with_own_predictions(states)
    columns = _columns(revisions)
    known = list(dict.fromkeys(column.corpus for column in columns))
    if not known:
        raise InputError("No run has predictions of the news study. Run `dvc repro` first.")
    if unknown := [name for name in corpora if name not in known]:
        raise InputError(f"No run used {unknown[0]}. The corpora are: {', '.join(known)}.")
    columns = [c for name in dict.fromkeys(corpora or known) for c in columns if c.corpus == name]
    table, variants = PaperTable([], [], left_out), _Variants(revisions)
    for column, title in zip(columns, _titles(columns, revisions[0]), strict=True):
        members = _members(column, split, variants, table.warnings)
        rows = {name: {seed: r.rows for seed, r in runs.items()} for name, runs in members.items()}
        trials = {name: max(run.trials for run in runs.values()) for name, runs in members.items()}
        for metric in metrics:
            for name, result in standings(rows, metric, trials).items():
                seeds = sorted(members[name])
                figures = result.value, result.std, len(seeds), result.standing, result.p, seeds
                table.cells.append(Cell(title, name, split, metric.name, *figures))
        unlike = _changes(_shared_settings(revisions[0]), column.settings)
        unlike = {key: value for key, value in unlike.items() if not key.startswith("corpus.")}
        if unlike and title == column.corpus:
            table.notes.append(f"{title} ran with {listed(unlike)}.")
        every = (run for repeats in rows.values() for run in repeats.values())
        if note := cut_note(every, [metric.name for metric in metrics]):
            table.notes.append(f"{title}: {note}")
    return table


class _Variants:
    """Names for classifiers, such as `nb` and `nb (alpha=2)`: other settings get another row."""

    def __init__(self, revisions: Sequence[Revision]) -> None:
        self._seen: dict[str, list[Params]] = {}
        for revision in revisions:
            for name in section(revision.settings, "classifiers"):
                self.title(revision.settings, name)

    def title(self, settings: Params, name: str) -> str:
        entry = section(section(settings, "classifiers"), name)
        features = section(settings, "features").items()
        own = entry | {"features": {key: value for key, value in features if key in str(entry)}}
        seen = self._seen.setdefault(name, [])
        if own not in seen:
            seen.append(own)
        return _distinct([_titled(name, _changes(seen[0], each)) for each in seen])[seen.index(own)]


def _with_own_predictions(states: Mapping[Revision, str]) -> tuple[list[Revision], list[str]]:
    """The usable runs, and warnings of any that are unfinished or hold another's predictions."""
    ran: dict[tuple[str, ...], Revision] = {}
    kept, warnings = [], []
    for revision, state in states.items():
        if state != "finished":
            warnings.append(f"{revision.name} is left out: {state}.")
            continue
        files = [paths.predictions(name) for name in section(revision.settings, "classifiers")]
        held = [name for file in files for name in revision.files(file.as_posix())]
        if not (digests := tuple(revision.md5(held))):
            continue
        first = ran.setdefault(digests, revision)
        if first.settings != revision.settings and stale_warning(revision):
            warnings.append(f"{revision.name} is left out: its predictions are {first.name}'s.")
        else:
            kept.append(revision)
    return kept, warnings


def _shared_settings(revision: Revision) -> Params:
    return {key: value for key, value in revision.settings.items() if key not in _NOT_SHARED}


def _columns(revisions: Sequence[Revision]) -> list[_Column]:
    columns: list[_Column] = []
    for revision in revisions:
        settings = _shared_settings(revision)
        alike = (c for c in columns if c.settings == settings and same_inputs(c.first, revision))
        if (column := next(alike, None)) is None:
            columns.append(column := _Column(revision, settings))
        column.runs.append(revision)
    return columns


def _titles(columns: list[_Column], baseline: Revision) -> list[str]:
    """Each column's corpus, with what sets it apart from that corpus's other columns."""
    titles, usual = [], _shared_settings(baseline)
    for column in columns:
        others = [other for other in columns if other.corpus == column.corpus]
        plainest = min(others, key=lambda other: len(_changes(usual, other.settings)))
        title = _titled(column.corpus, _changes(plainest.settings, column.settings))
        if sum(other.settings == column.settings for other in others) > 1:
            title += f" (code and data of {column.first.name})"
        titles.append(title)
    return _distinct(titles)


def _members(
    column: _Column, split: str, variants: _Variants, warnings: list[str]
) -> dict[str, dict[int, Run]]:
    """Each classifier's run by seed. A seed that ran twice counts once."""
    members: dict[str, dict[int, Run]] = {}
    for revision in column.runs:
        settings, used = revision.settings, False
        for name in section(settings, "classifiers"):
            title, seed = variants.title(settings, name), settings.get("seed", 0)
            is_new = seed not in members.get(title, {})
            if is_new and (run := read_run(revision, NEWS, split, name)):
                members.setdefault(title, {})[seed], used = run, True
        if used and (warning := stale_warning(revision)):
            warnings.append(warning)
    return members


def _changes(before: Params, after: Params) -> dict[str, Any]:
    return {key: new for key, (_, new) in differences(before, after).items()}


def _titled(name: str, changes: dict[str, Any]) -> str:
    return f"{name} ({listed(changes)})" if changes else name


def _distinct(titles: list[str]) -> list[str]:
    """Long settings are shortened, which can leave two titles alike."""
    counts = [Counter(titles[: place + 1])[title] for place, title in enumerate(titles)]
    return [f"{t} #{count}" if count > 1 else t for t, count in zip(titles, counts, strict=True)]
