"""A review as JSON for scripts, and as blocks for people."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from tarazu.errors import counted, some_of
from tarazu.evaluation.paired import Change, Verdict
from tarazu.review.layout import Block, Heading, Note, Table, Tone, number, setting
from tarazu.review.review import Review, StudyReview
from tarazu.review.row_changes import Examples

_TONES: dict[Verdict, Tone] = {Verdict.BETTER: "good", Verdict.WORSE: "bad"}


def review_json(review: Review) -> dict[str, Any]:
    """What `--json` prints. docs/pipeline.md lists its keys."""

    def sides(pair: tuple[Any, Any]) -> dict[str, Any]:
        return dict(zip(("base", "head"), pair, strict=True))

    def figures(change: Change) -> dict[str, Any]:
        return {key: value for key, value in asdict(change).items() if key != "p"}

    studies = review.studies.items()
    base, head = ({"name": r.name, "commit": r.commit} for r in (review.base, review.head))
    return {
        **{name: {m: figures(c) for m, c in study.metrics.items()} for name, study in studies},
        "revisions": sides((base, head)),
        "split": review.split,
        "params": {key: sides(values) for key, values in review.params.items()},
        "data": review.data,
        "code": review.code,
        "models": {name: sides(study.models) for name, study in studies},
        "rows": {name: study.rows for name, study in studies},
        "reasons": {name: study.reason for name, study in studies if study.reason},
        "notes": {name: study.notes for name, study in studies if study.notes},
        "corrected": {
            name: {metric: sides((c.base, c.head)) for metric, c in study.corrected.items()}
            for name, study in studies
            if study.corrected
        },
        "classes": {name: list(map(asdict, study.classes)) for name, study in studies},
        "examples": {name: asdict(study.examples) for name, study in studies},
        "warnings": review.warnings,
    }


def review_blocks(review: Review) -> Iterator[Block]:
    """What changed, then each study's metrics, classes and examples."""
    yield Heading(f"{review.base.name} → {review.head.name}: {_headline(review)}", level=2)
    for warning in review.warnings:
        yield Note(f"Warning: {warning}", "bad")
    for kind, changed in (("Data", review.data), ("Code", review.code)):
        if changed:
            yield Note(f"{kind} changed: {some_of(changed, 8)}")
    if review.params:
        rows = [[key, *map(setting, values)] for key, values in review.params.items()]
        yield Table(["setting", "base", "head"], rows, "<<<")
    for name, study in review.studies.items():
        yield from _study_blocks(name, study, review.split)


def changes_table(changes: dict[str, Change]) -> Table:
    """Each metric in both runs, with its verdict."""
    header = ["metric", "base", "head", "95% interval of change", "verdict"]
    return Table(header, [_metric_row(*item) for item in changes.items()], "<>>><")


def _headline(review: Review) -> str:
    clear = [
        f"{counted(count, 'metric')} {verdict}"
        for verdict in (Verdict.WORSE, Verdict.BETTER)
        if (count := review.count(verdict))
    ]
    if not clear and review.count(Verdict.UNCLEAR):
        clear.append(Verdict.UNCLEAR)
    clear += [f"{name} not comparable" for name, study in review.studies.items() if study.reason]
    return ", ".join(clear) or "the same predictions"


def _study_blocks(name: str, study: StudyReview, split: str) -> Iterator[Block]:
    models = " → ".join(dict.fromkeys(filter(None, study.models)))
    yield Heading(f"{name}: {models}" if models else name)
    yield Note(study.reason or _rows_compared(study.rows, split))
    if models:
        yield changes_table(study.metrics)
    yield from map(Note, study.notes)
    if study.corrected:
        yield Note(
            "Those are by the original labels. The head's corrected labels give these, which"
            " flatter the run that learnt from them, and so get no verdict."
        )
        rows = [[key, number(c.base), number(c.head)] for key, c in study.corrected.items()]
        yield Table(["by corrected labels", "base", "head"], rows, "<>>")
    if study.classes:
        rows = [
            [f"{c.base_f1:.2f} → {c.head_f1:.2f}", *map(str, (c.rows, c.fixed, c.broken)), c.label]
            for c in study.classes
        ]
        # Users' text goes last: a terminal reorders the figures that follow Persian.
        yield Table(["F1", "rows", "fixed", "broken", "class"], rows, "<>>><")
    if study.examples.fixed or study.examples.broken:
        yield from _example_blocks(study.examples)


def _rows_compared(rows: dict[str, int], split: str) -> str:
    text = counted(rows["compared"], f"{split} row")
    if rows["compared"] < max(rows["base"], rows["head"]):
        text += f" that both runs held out, of {rows['base']:,} and {rows['head']:,}"
    if rows["relabelled"]:
        text += f"; {rows['relabelled']:,} relabelled, and both runs judged by the newer label"
    if rows["in_new_classes"]:
        text += f"; {rows['in_new_classes']:,} left out, in a class that the base run never saw"
    return text + "."


def _metric_row(name: str, change: Change) -> list[str | Note]:
    measured = change.verdict not in (Verdict.SAME, Verdict.NOT_COMPARABLE)
    interval = f"{number(change.low, '+')} to {number(change.high, '+')}" if measured else ""
    verdict = Note(change.verdict, _TONES.get(change.verdict))
    return [name, number(change.base), number(change.head), interval, verdict]


def _example_blocks(examples: Examples) -> Iterator[Block]:
    yield Note(f"Rows fixed: {examples.fixed_rows:,}. Rows broken: {examples.broken_rows:,}.")
    rows = [
        [kind, row.label, wrong, row.title or row.id]
        for kind, row, wrong in (
            *(("fixed", row, row.base) for row in examples.fixed),
            *(("broken", row, row.head) for row in examples.broken),
        )
    ]
    yield Table(["example", "label", "mistaken for", "row"], rows, "<<<<")
