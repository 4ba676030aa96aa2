"""The scores of a file, for people."""

from collections.abc import Iterator, Sequence
from typing import Any

from tarazu.corpus.records import listing
from tarazu.errors import counted, some_of
from tarazu.evaluation.metrics import HEADLINE_METRICS
from tarazu.evaluation.paired import Change
from tarazu.review.layout import Block, Heading, Note, Table, Tone, number
from tarazu.review.review_views import changes_table
from tarazu.review.scoring.scores import Scores

_TONES: dict[str, Tone] = {"kept": "good", "broken": "bad"}


def score_blocks(scores: Scores, file: str, paths: Sequence[str]) -> Iterator[Block]:
    """`score_file`'s result, for the models at `paths`. Users' text ends each row of a table."""
    models = list(
        zip(paths, [scores["base"], scores] if "base" in scores else [scores], strict=True)
    )
    yield Heading(f"{file}: {counted(scores['rows'], 'row')} scored")
    chosen = (f"{role} from {listing([name])}" for role, name in scores["columns"].items())
    yield Note(f"Read {'; '.join(chosen)}.")
    if scores["seen_in_training"] is not None:
        yield Note(f"Left out (seen in training, or a near copy): {scores['seen_in_training']:,}.")
    if counts := [f"{count:,} ({reason})" for reason, count in scores["left_out"].items()]:
        yield Note(f"Also left out: {some_of(counts, 12)}.")
    for path, own in models:
        if not own["model"]["knows_its_rows"]:
            yield Note(
                f"{path} cannot recognise its training rows, since this file has no bodies or"
                " titles, the model is from an earlier release, or its table's rows mostly repeat."
                " Any in this file flatter its figures.",
                "bad",
            )
    if not scores["rows"]:
        yield Note("No row is left to score. Use a file of rows that came after training.", "bad")
        return
    if "base" in scores:
        yield from _comparison(scores, paths)
    for path, own in models:
        yield Heading(f"{path}: {own['model']['name']}, trained on {own['model']['trained_on']}")
        yield from _headline(own, scores["rows"])
        yield from _details(own, scores["rows"])


def _comparison(scores: Scores, paths: Sequence[str]) -> Iterator[Block]:
    yield Heading(" → ".join(paths))
    if scores["comparison"] is None:
        yield Note("Not comparable: the two were trained to give these rows different labels.")
        return
    yield changes_table({name: Change(**own) for name, own in scores["comparison"].items()})
    if scores["unknown_labels"] or scores["base"]["unknown_labels"]:
        yield Note("Log loss is compared on the labels that both models know.")


def _headline(scores: Scores, rows: int) -> Iterator[Block]:
    claimed = scores["claimed"]
    yield Note(
        f"It is right on {scores['accuracy']:.1%} of these rows. In training it was right on"
        f" {claimed['accuracy']:.1%} of held-out rows, and here it is {claimed['confidence']:.1%}"
        " sure on average."
    )
    if scores["worse_than_claimed"]:
        yield Note("It does worse than in training, by more than chance.", "bad")
    if scores["overconfident"]:
        yield Note("It is surer than it is right, by more than chance.", "bad")
    if unknown := scores["unknown_labels"]:
        known = scores["known_labels"]
        counts = [f"{listing([label])} ({count:,})" for label, count in unknown.items()]
        yield Note(
            f"It never saw the label of {counted(rows - known['rows'], 'row')}, counted as wrong:"
            f" {some_of(counts, 10)}."
        )
        if 2 * known["rows"] < rows:
            yield Note(
                "If those are the wrong labels, choose others with --label or --label-level."
            )
        if known["rows"]:
            yield Note(f"It is right on {known['accuracy']:.1%} of the rest. Log loss is of those.")
    if renamed := [f"{listing([a])} as {listing([b])}" for a, b in scores["renamed"].items()]:
        yield Note(f"As in training, it counts {some_of(renamed, 10)}.")
    if scores["unfamiliar"] is None:
        yield Note("It cannot tell which rows are unfamiliar.")
    else:
        yield Note(f"Unfamiliar to it: {counted(scores['unfamiliar'], 'row')}.")
    if scores["notice"]:
        yield Note(scores["notice"], "bad")
    figures = [
        [name, number(scores[name]), _range(scores["intervals"][name]), number(claimed[name])]
        for name in HEADLINE_METRICS
    ]
    yield Table(["metric", "here", "95% interval", "in training"], figures, "<>>>")


def _details(scores: Scores, rows: int) -> Iterator[Block]:
    def measured(part: Scores) -> list[str]:
        return [number(part["accuracy"]), _range(part["interval"])]

    promises: list[list[str | Note]] = [
        [
            f"{p['promised']:g}",
            f"{p['rows']:,} ({p['rows'] / rows:.0%})",
            *measured(p),
            Note(p["verdict"], _TONES.get(p["verdict"])),
        ]
        for p in scores["promises"]
    ]
    yield Table(
        ["--accuracy", "labelled", "accuracy", "95% interval", "promise"], promises, "<>>><"
    )
    classes = [
        [
            f"{c['rows']:,}",
            number(c["recall"]),
            _range(c["recall_interval"]),
            number(c["precision"]),
            number(c["f1"]),
            c["label"],
        ]
        for c in scores["classes"]
    ]
    yield Table(["rows", "recall", "95% interval", "precision", "F1", "class"], classes, ">>>>><")
    if months := [
        [m["month"] or "no date", f"{m['rows']:,}", *measured(m), number(m["confidence"])]
        for m in scores["months"]
    ]:
        yield Table(["month", "rows", "accuracy", "95% interval", "confidence"], months, "<>>>>")


def _range(interval: Any) -> str:
    return " to ".join(map(number, interval or ()))
