"""Two revisions compared row by row."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tarazu.errors import InputError, some_of
from tarazu.evaluation.matching import LEAST_SHARED, Matched, match
from tarazu.evaluation.metrics import summary
from tarazu.evaluation.paired import Change, Verdict, compare
from tarazu.review.changes import changed_inputs, differences
from tarazu.review.revisions import Revision
from tarazu.review.row_changes import ClassChange, Examples, class_changes, examples
from tarazu.review.staleness import stale_warning
from tarazu.review.studies import NEWS, STUDIES, Run, Study, read_run
from tarazu.study import paths


@dataclass(frozen=True)
class StudyReview:
    models: tuple[str | None, str | None]
    metrics: dict[str, Change]
    rows: dict[str, int] = field(default_factory=dict)
    reason: str | None = None  # why the runs are not comparable
    classes: list[ClassChange] = field(default_factory=list)
    examples: Examples = field(default_factory=Examples)


@dataclass(frozen=True)
class Review:
    base: Revision
    head: Revision
    split: str
    params: dict[str, tuple[Any, Any]]
    data: list[str]
    code: list[str]
    studies: dict[str, StudyReview]
    warnings: list[str]

    def count(self, verdict: Verdict) -> int:
        changes = (change for study in self.studies.values() for change in study.metrics.values())
        return sum(change.verdict == verdict for change in changes)


def review_revisions(
    base: Revision, head: Revision, split: str, classifier: str | None, titles: bool
) -> Review:
    # Against a revision from before the study, every setting would be listed.
    params = differences(base.settings, head.settings) if base.params and head.params else {}
    data, code = changed_inputs(base, head)
    studies = {}
    for study in STUDIES.values():
        before, after = (read_run(side, study, split, classifier) for side in (base, head))
        if before and after:
            causes = [key for key in params if key.partition(".")[0] in study.settings]
            corpus = head.root / paths.CORPUS if titles and study is NEWS else None
            studies[study.name] = _compare(study, before, after, causes or data, corpus)
            continue
        if study is NEWS and classifier and not (before or after):
            names = ", ".join(head.params.get("classifiers", ())) or "none"
            raise InputError(f"Neither revision ran {classifier}. {head.name} has: {names}.")
        lacking = [side.name for side, run in ((base, before), (head, after)) if not run]
        what = classifier if study is NEWS and classifier else f"the {study.name} study"
        reason = f"There are no predictions of {what} in {' or '.join(lacking)}."
        studies[study.name] = _side_by_side(study, before, after, reason, {})
    warnings = [warning for side in (base, head) if (warning := stale_warning(side))]
    return Review(base, head, split, params, data, code, studies, warnings)


def _compare(
    study: Study, before: Run, after: Run, causes: list[str], corpus: Path | None
) -> StudyReview:
    matched = match(before.rows, after.rows)
    rows = {
        "base": matched.base_rows,
        "head": matched.head_rows,
        "compared": len(matched.head),
        "relabelled": matched.relabelled,
        "in_new_classes": matched.in_new_classes,
    }
    if not matched.comparable:
        return _side_by_side(study, before, after, _why_not(matched, causes), rows)
    return StudyReview(
        models=(before.model, after.model),
        metrics={name: compare(metric, matched) for name, metric in study.metrics.items()},
        rows=rows,
        classes=class_changes(matched),
        examples=examples(matched, corpus),
    )


def _side_by_side(
    study: Study, before: Run | None, after: Run | None, reason: str, rows: dict[str, int]
) -> StudyReview:
    """Each run's figures on its own rows, with no interval."""
    base, head = (
        summary(run.rows.y, run.rows.probabilities, study.metrics) if run and run.rows else {}
        for run in (before, after)
    )
    metrics = {name: Change(base.get(name), head.get(name)) for name in study.metrics}
    models = before.model if before else None, after.model if after else None
    return StudyReview(models, metrics, rows, reason)


def _why_not(matched: Matched, causes: list[str]) -> str:
    new = matched.in_new_classes
    return (
        f"The runs held out {matched.base_rows:,} and {matched.head_rows:,} rows. They share"
        f" {len(matched.head):,}, and a comparison needs {LEAST_SHARED:.0%} of each."
        + (f" Another {new:,} now have a label that the base run never saw." if new else "")
        + (f" Changed: {some_of(causes)}." if causes else "")
    )
