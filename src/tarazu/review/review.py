"""Two revisions compared row by row."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tarazu.errors import InputError, some_of
from tarazu.evaluation.corrected import CORRECTED_METRICS, parse_changed_labels, relabelled
from tarazu.evaluation.matching import LEAST_SHARED, Matched, match
from tarazu.evaluation.metrics import Metric, rounded
from tarazu.evaluation.paired import Change, Verdict, compare
from tarazu.review.changes import changed_inputs
from tarazu.review.revisions import Revision
from tarazu.review.row_changes import ClassChange, Examples, class_changes, examples
from tarazu.review.staleness import stale_warning
from tarazu.review.studies import (
    NEWS,
    STUDIES,
    Run,
    Study,
    cut_note,
    declared_metrics,
    find_metric,
    read_run,
    rotation_gap,
    search_note,
)
from tarazu.study import paths
from tarazu.study.nested import differences


@dataclass(frozen=True)
class StudyReview:
    """One study in two revisions."""

    models: tuple[str | None, str | None]
    metrics: dict[str, Change]
    rows: dict[str, int] = field(default_factory=dict)
    reason: str | None = None  # why the runs are not comparable
    classes: list[ClassChange] = field(default_factory=list)
    examples: Examples = field(default_factory=Examples)
    notes: list[str] = field(default_factory=list)
    corrected: dict[str, Change] = field(default_factory=dict)  # by the head's corrected labels


@dataclass(frozen=True)
class Review:
    """Both studies in two revisions, and what changed between those."""

    base: Revision
    head: Revision
    split: str
    params: dict[str, tuple[Any, Any]]
    data: list[str]
    code: list[str]
    studies: dict[str, StudyReview]
    warnings: list[str]

    def count(self, verdict: Verdict) -> int:
        """How many metrics have this verdict."""
        changes = (change for study in self.studies.values() for change in study.metrics.values())
        return sum(change.verdict == verdict for change in changes)


def review_revisions(
    base: Revision, head: Revision, split: str, classifier: str | None, titles: bool
) -> Review:
    """Compare the rows of `split`. `titles` quotes examples from the workspace's corpus."""
    # Against a revision from before the study, every setting would be listed.
    params = differences(base.settings, head.settings) if base.params and head.params else {}
    data, code = changed_inputs(base, head)
    studies = {}
    for study in STUDIES.values():
        runs = before, after = [read_run(side, study, split, classifier) for side in (base, head)]
        if before and after:
            causes = [key for key in params if key.partition(".")[0] in study.settings] or data
            studies[study.name] = _compare(base, head, study, before, after, causes, titles)
            continue
        if study is NEWS and classifier and not (before or after):
            names = ", ".join(head.settings.get("classifiers", ())) or "none"
            raise InputError(f"Neither revision ran {classifier}. {head.name} has: {names}.")
        lacking = [side.name for side, run in ((base, before), (head, after)) if not run]
        what = classifier if study is NEWS and classifier else f"the {study.name} study"
        reason = f"There are no predictions of {what} in {' or '.join(lacking)}."
        studies[study.name] = _side_by_side(head.root, study, runs, reason, {})
    warnings = [warning for side in (base, head) if (warning := stale_warning(side))]
    return Review(base, head, split, params, data, code, studies, warnings)


def _compare(
    base: Revision,
    head: Revision,
    study: Study,
    before: Run,
    after: Run,
    causes: list[str],
    titles: bool,
) -> StudyReview:
    """Both runs on the rows that they share. `causes` are the changes that may have moved rows."""
    root, matched = head.root, match(before.rows, after.rows)
    rows = {
        "base": matched.base_rows,
        "head": matched.head_rows,
        "compared": len(matched.head),
        "relabelled": matched.relabelled,
        "in_new_classes": matched.in_new_classes,
    }
    runs = {base.name: before, head.name: after}
    gap = None if "split.validation" in causes else rotation_gap(runs)
    if not matched.comparable:
        return _side_by_side(root, study, [before, after], gap or _why_not(matched, causes), rows)
    # Under rotation, two seeds share about four rows in five by chance alone.
    if "seed" in causes and not np.array_equal(before.rows.ids, after.rows.ids):
        reason = "Each seed holds out other rows: `tarazu table` pools them. Changed: seed."
        return _side_by_side(root, study, [before, after], reason, rows)
    ours, tests = study.metrics(len(matched.head.classes)), before.trials * after.trials
    metrics, faults = _measured(root, ours, lambda metric: compare(metric, matched, tests=tests))
    notes = gap, cut_note([matched.head], metrics), search_note(runs, "intervals")
    return StudyReview(
        models=(before.model, after.model),
        metrics=metrics,
        rows=rows,
        classes=class_changes(matched),
        examples=examples(matched, root / paths.CORPUS if titles and study is NEWS else None),
        notes=[*filter(None, notes), *faults],
        corrected=_by_corrected_labels(head, matched) if study is NEWS else {},
    )


def _by_corrected_labels(head: Revision, matched: Matched) -> dict[str, Change]:
    """Both runs' figures with no verdict, since corrections favour the run that learnt them."""
    file = paths.CORRECTED_LABELS
    if not (changed := parse_changed_labels(head.read(file) or b"", f"{file} in {head.name}")):
        return {}
    runs = matched.base, matched.head
    before, after = (relabelled(run, changed).summary(CORRECTED_METRICS) for run in runs)
    return {name: Change(before[name], after[name]) for name in CORRECTED_METRICS}


def _side_by_side(
    root: Path, study: Study, runs: list[Run | None], reason: str, rows: dict[str, int]
) -> StudyReview:
    """Each run's figures on its own rows, with no interval."""

    def figures(metric: Metric) -> Change:
        base, head = (
            rounded(metric(run.rows.y, run.rows.probabilities)) if run and run.rows else None
            for run in runs
        )
        return Change(base, head)

    classes = max(len(run.rows.classes) if run else 0 for run in runs)
    metrics, notes = _measured(root, study.metrics(classes), figures)
    before, after = (run.model if run else None for run in runs)
    return StudyReview((before, after), metrics, rows, reason, notes=notes)


def _measured(
    root: Path, ours: dict[str, Metric], measure: Callable[[Metric], Change]
) -> tuple[dict[str, Change], list[str]]:
    """Our metrics, then the user's. One of those that fails has no figures, and a note says why."""
    changes, faults = {name: measure(metric) for name, metric in ours.items()}, []
    for name in declared_metrics(root):
        try:
            changes[name] = measure(find_metric(root, name))
        except InputError as error:
            changes.setdefault(name, Change(None, None))
            faults.append(str(error))
    return changes, faults


def _why_not(matched: Matched, causes: list[str]) -> str:
    new = matched.in_new_classes
    return (
        f"The runs held out {matched.base_rows:,} and {matched.head_rows:,} rows. They share"
        f" {len(matched.head):,}, and a comparison needs {LEAST_SHARED:.0%} of each."
        + (f" Left out, with a label that the base run never saw: {new:,}." if new else "")
        + (f" Changed: {some_of(causes)}." if causes else "")
    )
