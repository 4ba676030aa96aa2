"""One or two models' figures on the rows of a file that neither was trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from math import hypot
from typing import Any

import numpy as np

from tarazu.arrays import Ints
from tarazu.corpus.labelled_file import LabelledFile
from tarazu.errors import InputError
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import HEADLINE_METRICS, log_loss, per_class, rounded
from tarazu.evaluation.paired import compare, intervals, wilson
from tarazu.evaluation.predictions import Predictions
from tarazu.model.familiarity import batch_notice
from tarazu.model.labelling import Assessment, Evidence, labeller_of
from tarazu.model.model import Model
from tarazu.parallel import run_jobs
from tarazu.review.scoring.rows import FileRows, read_rows
from tarazu.svm.model import TableModel

USUAL_ACCURACIES = (0.8, 0.9, 0.95, 0.99)

type Scores = dict[str, Any]


def score_file(
    file: LabelledFile, models: Sequence[Model | TableModel], accuracies: Sequence[float]
) -> Scores:
    """What `tarazu evaluate --json` prints. docs/pipeline.md lists its keys.

    Args:
        models: One, or the base and then the head.
        accuracies: The promises to check.
    """
    reads = [read_rows(model, file) for model in models]
    reasons = [next(filter(None, row), "") for row in zip(*(r.reasons for r in reads), strict=True)]
    usable = np.array([not reason for reason in reasons])
    masks = [read.seen for read in reads if read.seen is not None]
    seen = usable & np.any([np.zeros_like(usable), *masks], axis=0)
    rows = np.flatnonzero(usable & ~seen)

    scored = [_score(*each, rows, accuracies) for each in zip(models, reads, strict=True)]
    unread = [reason for batch in file.columns.batches for _, reason in batch.unread]
    scores = {
        "rows": len(rows),
        "seen_in_training": int(seen.sum()) if masks else None,
        "left_out": dict(Counter(filter(None, [*reasons, *unread])).most_common()),
        **scored[-1][0],
    }
    if len(models) == 2:
        (base_scores, base), (_, head) = scored
        same_labels = all(reads[0].labels[row] == reads[1].labels[row] for row in rows)
        scores["base"] = base_scores
        scores["comparison"] = _compared(base, head, models) if same_labels and len(rows) else None
    return scores


def _score(
    model: Model | TableModel, read: FileRows, rows: Ints, accuracies: Sequence[float]
) -> tuple[Scores, Predictions]:
    own, labels = tuple(map(str, model.classes)), [read.labels[row] for row in rows]
    unknown = dict(Counter(label for label in labels if label not in own).most_common())
    # A label that the model lacks is a class of probability 0, so its rows count as errors.
    codes = {name: code for code, name in enumerate([*own, *unknown])}
    batches = read.batches(rows)
    assessed = run_jobs(labeller_of(model).assess, batches, "Labelling")
    probabilities = np.vstack([np.empty((0, len(own))), *(a.probabilities for a in assessed)])
    evidence = Evidence.of([a.evidence for a in assessed])
    run = Predictions(
        ids=rows,
        groups=read.groups[rows],
        splits=np.full(len(rows), "test"),
        y=np.array([codes[label] for label in labels]),
        probabilities=np.pad(probabilities, [(0, 0), (0, len(unknown))]),
        classes=tuple(codes),
    )
    known = run[run.y < len(own)]  # log loss is infinite on the others
    subsets = {name: known if name == "log_loss" else run for name in HEADLINE_METRICS}
    figures = {name: _figure(name, subset) for name, subset in subsets.items()}
    months = np.array(read.months)[rows]
    scores = {
        **{name: value for name, (value, _) in figures.items()},
        "intervals": {name: interval for name, (_, interval) in figures.items()},
        "model": {
            "name": model.name,
            "trained_on": model.trained_on,
            "knows_its_rows": read.seen is not None and not read.lacks_bodies,
        },
        "columns": read.columns,
        "renamed": read.renamed,
        **_claims(model, run, figures["accuracy"]),
        "unknown_labels": unknown,
        "known_labels": _accuracy_of(known),
        "classes": _classes(run),
        "unfamiliar": evidence.unfamiliar if evidence.articles else None,
        "notice": batch_notice(*evidence),
        "promises": [_promise(model, batches, assessed, run, asked) for asked in accuracies],
        "months": [
            {"month": month or None, **_accuracy_of(run[months == month])}
            for month in sorted(set(months.tolist()), key=lambda month: month or "~")
            if "date" in read.columns
        ],
    }
    return scores, run


def _figure(name: str, run: Predictions) -> tuple[float | None, tuple[float, float] | None]:
    """A metric's value and its 95% interval."""
    return rounded(HEADLINE_METRICS[name](run.y, run.probabilities)), intervals(run, [name])[name]


def _accuracy_of(run: Predictions) -> Scores:
    value, interval = _figure("accuracy", run)
    confidence = rounded(run.probabilities.max(axis=1).mean()) if len(run) else None
    return {"rows": len(run), "accuracy": value, "interval": interval, "confidence": confidence}


def _claims(model: Model | TableModel, run: Predictions, measured: tuple[Any, Any]) -> Scores:
    """What the model scored in training and how sure it is now, and whether each holds here."""
    correct, (value, interval) = model.track_record.correct, measured
    recorded = {"accuracy": rounded(correct.mean())} | model.held_out_figures
    claimed: Scores = {name: recorded.get(name) for name in HEADLINE_METRICS}
    claimed["confidence"] = rounded(run.probabilities.max(axis=1).mean()) if len(run) else None
    if interval is None:
        return {"claimed": claimed, "worse_than_claimed": None, "overconfident": None}
    # Both accuracies are estimates. Newcombe's method adds their near margins in quadrature.
    held_out = claimed["accuracy"]
    margin = hypot(interval[1] - value, held_out - wilson(held_out, len(correct))[0])
    return {
        "claimed": claimed,
        "worse_than_claimed": held_out - value > margin,
        "overconfident": claimed["confidence"] > interval[1],
    }


def _classes(run: Predictions) -> list[Scores]:
    """Each class that is a label or a prediction, the largest first."""
    if not len(run):
        return []
    scores = per_class(run.y, run.probabilities)
    predicted = np.bincount(run.probabilities.argmax(axis=1), minlength=len(run.classes))
    classes = []
    for code in np.argsort(-scores.support, kind="stable"):
        if scores.support[code] or predicted[code]:
            recall, interval = _figure("accuracy", run[run.y == code])
            classes.append(
                {
                    "label": run.classes[code],
                    "rows": int(scores.support[code]),
                    "predicted": int(predicted[code]),
                    "precision": rounded(scores.precision[code]) if predicted[code] else None,
                    "recall": recall,
                    "recall_interval": interval,
                    "f1": rounded(scores.f1[code]),
                }
            )
    return classes


def _promise(
    model: Model | TableModel,
    batches: list[Any],
    assessed: list[Assessment],
    run: Predictions,
    asked: float,
) -> Scores:
    """The accuracy of the rows that `predict --accuracy` labels, and whether that is `asked`."""
    try:
        labeller = labeller_of(model, accuracy=asked)
        for batch in batches[:1]:
            labeller.check_promise(batch)
        review = np.concatenate([np.empty(0, bool), *(a.for_review(asked) for a in assessed)])
        labelled, verdict = run[~review], "untested"
    except InputError:
        labelled, verdict = run[np.arange(0)], "not promised"
    value, interval = _figure("accuracy", labelled)
    if value is not None and interval:
        verdict = "kept" if value >= asked else "broken" if interval[1] < asked else "unclear"
    return {
        "promised": asked,
        "rows": len(labelled),
        "accuracy": value,
        "interval": interval,
        "verdict": verdict,
    }


def _compared(base: Predictions, head: Predictions, models: Sequence[Model | TableModel]) -> Scores:
    """`review`'s verdicts. Log loss is compared on the labels that both models know."""
    shared = set.intersection(*({str(name) for name in model.classes} for model in models))
    known = np.array([name in shared for name in head.classes])[head.y]
    changes = {}
    for name, metric in HEADLINE_METRICS.items():
        matched = match(base[known], head[known]) if metric is log_loss else match(base, head)
        changes[name] = compare(metric, matched)
    return {name: asdict(change) for name, change in changes.items()}
