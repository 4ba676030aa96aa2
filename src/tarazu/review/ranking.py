"""A sweep's experiments in order, each tested against the best."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from hashlib import md5
from math import comb
from typing import Any

from tarazu.errors import InputError
from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import METRICS, rounded
from tarazu.evaluation.paired import ALPHA, DRAWS, compare, holm
from tarazu.review.changes import differences, value_at
from tarazu.review.experiments import find_experiments
from tarazu.review.revisions import Commit, Revision
from tarazu.review.staleness import stale_warning
from tarazu.review.studies import NEWS, SVM, Run, Study, read_run

_SVM_SETTINGS = {"table", "svc", "platt"}


class Standing(StrEnum):
    BEST = "best"
    SAME = "same as best"
    TIED = "tied with best"
    WORSE = "worse"
    NOT_COMPARABLE = "not comparable"
    NO_PREDICTIONS = "no predictions"
    FAILED = "failed"
    QUEUED = "queued"


@dataclass(frozen=True)
class Entry:
    name: str
    commit: str | None
    params: dict[str, Any]  # its value of each swept setting
    standing: Standing
    model: str | None = None
    value: float | None = None
    p: float | None = None  # against the best, Holm-corrected


@dataclass(frozen=True)
class Ranking:
    baseline: str
    study: str
    classifier: str | None
    metric: str
    swept: list[str]
    shared: dict[str, Any]  # what every experiment changed from the baseline, alike
    runs: list[Entry]
    warnings: list[str]


def rank_experiments(
    baseline: Revision, metric: str, study: Study | None, classifier: str | None
) -> Ranking:
    """Rank the experiments that started from `baseline`, and `baseline` itself."""
    experiments = [e for e in find_experiments(baseline.root) if e.baseline == baseline.commit]
    if not experiments:
        raise InputError(
            f"No experiment started from {baseline.name}. Queue some with `dvc exp run --queue -S"
            " ...`, or name the commit that they started from: `tarazu rank HEAD~1`."
        )
    revisions = [Commit(baseline.root, e.name, e.commit) for e in experiments]
    swept, shared = _swept_settings(baseline, revisions)
    study, classifier = _subject(swept, study, classifier, metric)
    if metric not in study.metrics:
        raise InputError(f"The {study.name} study's metrics are {', '.join(study.metrics)}.")

    entries, scored, warnings = [], [], []
    states = ["finished", *(experiment.state for experiment in experiments)]
    for revision, state in zip([baseline, *revisions], states, strict=True):
        params = {key: value_at(revision.params, key, None) for key in swept}
        standing = Standing.NO_PREDICTIONS if state == "finished" else Standing(state)
        entry = Entry(revision.name, revision.commit, params, standing)
        if state == "finished" and (run := read_run(revision, study, "validation", classifier)):
            scored.append((entry, run))
            if warning := stale_warning(revision):
                warnings.append(warning)
        else:
            entries.append(entry)
    if classifier and not scored:
        raise InputError(f"No run has predictions of {classifier}. Check its name in params.yaml.")
    runs = (_ranked(scored, metric) if scored else []) + entries
    return Ranking(baseline.name, study.name, classifier, metric, swept, shared, runs, warnings)


def _swept_settings(baseline: Revision, runs: list[Commit]) -> tuple[list[str], dict[str, Any]]:
    """The keys that differ among the runs, and the changes from the baseline that all share."""
    first, *others = (run.settings for run in runs)
    swept = sorted({key for other in others for key in differences(first, other)})
    changed = differences(baseline.settings, first)
    if not swept:
        return sorted(changed), {}
    return swept, {key: new for key, (_, new) in changed.items() if key not in swept}


def _subject(
    swept: list[str], study: Study | None, classifier: str | None, metric: str
) -> tuple[Study, str | None]:
    """What the swept settings act on: one study, and perhaps one of its classifiers."""
    if classifier:
        if study is SVM:
            raise InputError("--classifier belongs to the news study: leave out --study svm.")
        return NEWS, classifier
    owners = {key.partition(".")[0] for key in swept}
    if study is None:
        only_svm = bool(owners & _SVM_SETTINGS) and owners <= {*_SVM_SETTINGS, *SVM.settings}
        study = SVM if only_svm or metric not in NEWS.metrics else NEWS
    match list({tuple(key.split(".")[:2]) for key in swept if key.count(".") > 1}), len(owners):
        case [("classifiers", name)], 1 if study is NEWS:
            return NEWS, name
    return study, None


def _ranked(scored: list[tuple[Entry, Run]], metric: str) -> list[Entry]:
    """Runs that held out the usual rows, best first, and then the others."""
    sign = -1 if METRICS[metric].higher_is_better else 1
    values = [METRICS[metric](run.rows.y, run.rows.probabilities) for _, run in scored]
    entries = [
        replace(entry, model=run.model, value=rounded(value), standing=Standing.NOT_COMPARABLE)
        for (entry, run), value in zip(scored, values, strict=True)
    ]
    rows = [run.rows for _, run in scored]
    order = sorted(range(len(scored)), key=lambda place: sign * values[place])

    held_out = [run.ids.tobytes() for run in rows]
    # The baseline comes first, and counts last: a sweep on other data leaves it behind.
    usual = rows[held_out.index(Counter(reversed(held_out)).most_common(1)[0][0])]
    best = next((place for place in order if match(usual, rows[place]).comparable), order[0])
    entries[best] = replace(entries[best], standing=Standing.BEST)

    # Runs with the same predictions, such as the baseline and its place in a grid, are one test.
    tests = [md5(run.probabilities.tobytes()).digest() for run in rows]
    # These rows chose the best too, so any pair of runs could have been one that is tested.
    pairs = comb(len(set(tests)), 2)
    # Enough draws that a p-value can get under Holm's strictest threshold.
    draws = max(DRAWS, round(2 * pairs / ALPHA) - 1)
    p_values = {}
    for place in order:
        if place != best and (matched := match(rows[place], rows[best])).comparable:
            if matched.identical:
                entries[place] = replace(entries[place], standing=Standing.SAME)
            elif (p := compare(METRICS[metric], matched, draws).p) is not None:
                p_values[tests[place]] = p
    untested = [1.0] * (pairs - len(p_values))
    corrected = dict(zip(p_values, holm([*p_values.values(), *untested]), strict=False))
    for place in order:
        if (p := corrected.get(tests[place])) is not None:
            standing = Standing.WORSE if p <= ALPHA else Standing.TIED
            entries[place] = replace(entries[place], standing=standing, p=rounded(p))
    ranked = (entries[place] for place in order)
    return sorted(ranked, key=lambda entry: entry.standing == Standing.NOT_COMPARABLE)
