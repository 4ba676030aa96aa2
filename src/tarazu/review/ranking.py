"""A sweep's experiments in order, each tested against the best."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tarazu.errors import InputError
from tarazu.evaluation.metrics import METRICS
from tarazu.evaluation.repeats import Standing, standings
from tarazu.review.changes import same_inputs
from tarazu.review.revisions import Revision, Workspace, experiments_from
from tarazu.review.staleness import stale_warning
from tarazu.review.studies import (
    NEWS,
    SVM,
    SVM_ONLY_SETTINGS,
    Run,
    Study,
    cut_note,
    find_metric,
    read_run,
    rotation_gap,
    search_note,
)
from tarazu.study.nested import ABSENT, differences, value_at
from tarazu.study.params import Params, section


@dataclass(frozen=True)
class Entry:
    """One run, or the runs that differ only in seed. Those go by the name of one of them."""

    name: str
    commit: str | None
    params: dict[str, Any]  # its value of each swept setting that it has
    changed: dict[str, Any]  # what that run set differently from the baseline
    dropped: list[str]  # the baseline's settings that it lacks
    standing: Standing
    model: str | None = None
    value: float | None = None  # the mean over repeats
    std: float | None = None
    p: float | None = None  # against the best, Holm-corrected
    repeats: dict[str, Any] = field(default_factory=dict)  # each run's seed, if they are several


@dataclass(frozen=True)
class Ranking:
    """A sweep's entries, best first."""

    baseline: str
    study: str
    classifier: str | None
    metric: str
    higher_is_better: bool
    swept: list[str]
    shared: dict[str, Any]  # what every experiment changed from the baseline, alike
    runs: list[Entry]
    notes: list[str]
    warnings: list[str]


def rank_experiments(
    baseline: Revision, metric: str | None, study: Study | None, classifier: str | None
) -> Ranking:
    """Rank the experiments that started from `baseline`, and `baseline` itself.

    `metric` defaults to the one that chooses the news study's winner, or else to log loss.
    """
    if not (experiments := experiments_from(baseline)):
        raise InputError(
            f"No experiment started from {baseline.name}. Queue some with `dvc exp run --queue -S"
            " ...`, or name the commit that they started from: `tarazu rank HEAD~1`."
        )
    swept, shared = _swept_settings(baseline, list(experiments))
    study, classifier = _subject([key for key in swept if key != "seed"], study, classifier, metric)
    selection = section(Workspace(baseline.root).params, "selection") if study is NEWS else {}
    measure = find_metric(baseline.root, metric or selection.get("metric") or "log_loss")

    scored: dict[Revision, Run] = {}
    unscored = {}
    for revision, state in [(baseline, "finished"), *experiments.items()]:
        if state == "finished" and (run := read_run(revision, study, "validation", classifier)):
            scored[revision] = run
        else:
            unscored[revision] = Standing.NO_PREDICTIONS if state == "finished" else Standing(state)
    if classifier and not scored:
        raise InputError(f"No run has predictions of {classifier}. Check its name in params.yaml.")
    ours = study.metrics(max((len(run.rows.classes) for run in scored.values()), default=0))
    if measure.name in METRICS and measure.name not in ours:
        raise InputError(f"The {study.name} study's metrics are {', '.join(ours)}.")

    groups = _repeats(list(scored), _seed(baseline))
    if len(groups) < len(scored) and not unscored:
        swept = [key for key in swept if key != "seed"]
    settings = {
        first: {_seed(each): scored[each].rows for each in reversed(group)}
        for first, group in groups.items()
    }
    trials = {first: max(scored[each].trials for each in group) for first, group in groups.items()}
    runs = []
    for first, result in standings(settings, measure, trials).items():
        group = groups[first]
        repeats = {each.name: _seed(each) for each in group} if len(group) > 1 else {}
        shown = [key for key in swept if not (repeats and key == "seed")]
        entry = _entry(first, baseline, shown, result.standing)
        models = ", ".join(dict.fromkeys(scored[each].model for each in group))
        runs.append(replace(entry, model=models, repeats=repeats, **asdict(result)))
    runs += [_entry(revision, baseline, swept, standing) for revision, standing in unscored.items()]
    warnings = [warning for revision in scored if (warning := stale_warning(revision))]
    subject = baseline.name, study.name, classifier, measure.name, measure.higher_is_better
    return Ranking(*subject, swept, shared, runs, _notes(scored, runs, measure.name), warnings)


def _entry(revision: Revision, baseline: Revision, swept: list[str], standing: Standing) -> Entry:
    changed = differences(baseline.settings, revision.settings)
    own = _values(revision.settings, list(changed))
    dropped = [key for key in changed if key not in own]
    params = _values(revision.settings, swept)
    return Entry(revision.name, revision.commit, params, own, dropped, standing)


def _values(settings: Params, keys: list[str]) -> dict[str, Any]:
    """The value at each of the dotted `keys` that `settings` has."""
    found = {key: value_at(settings, key) for key in keys}
    return {key: value for key, value in found.items() if value is not ABSENT}


def _seed(revision: Revision) -> int:
    return revision.params.get("seed", 0)


def _repeats(revisions: list[Revision], usual_seed: int) -> dict[Revision, list[Revision]]:
    """The runs that differ only in seed, under the one with the usual seed, or else the lowest."""
    groups: list[list[Revision]] = []
    for revision in revisions:
        for group in groups:
            alike = set(differences(group[0].settings, revision.settings)) <= {"seed"}
            if alike and same_inputs(group[0], revision):
                group.append(revision)
                break
        else:
            groups.append([revision])
    found: dict[Revision, list[Revision]] = {}
    for group in groups:
        group.sort(key=lambda each: (_seed(each) != usual_seed, _seed(each)))
        one_seed = len(set(map(_seed, group))) == 1
        found |= {each: [each] for each in group} if one_seed else {group[0]: group}
    return {revision: found[revision] for revision in revisions if revision in found}


def _notes(scored: dict[Revision, Run], entries: list[Entry], metric: str) -> list[str]:
    runs, notes = {revision.name: run for revision, run in scored.items()}, []
    apart = [entry.name for entry in entries if entry.standing == Standing.NOT_COMPARABLE]
    if apart and entries[0].standing == Standing.BEST:
        notes.append(rotation_gap({name: runs[name] for name in (apart[0], entries[0].name)}))
    notes += cut_note((run.rows for run in runs.values()), [metric]), search_note(runs, "p-values")
    return [note for note in notes if note]


def _swept_settings(baseline: Revision, runs: list[Revision]) -> tuple[list[str], dict[str, Any]]:
    """The keys that differ among the runs, and the changes from the baseline that all share."""
    first, *others = (run.settings for run in runs)
    swept = sorted({key for other in others for key in differences(first, other)})
    changed = differences(baseline.settings, first)
    if not swept:
        return sorted(changed), {}
    return swept, _values(first, [key for key in changed if key not in swept])


def _subject(
    swept: list[str], study: Study | None, classifier: str | None, metric: str | None
) -> tuple[Study, str | None]:
    """What the swept settings act on: one study, and perhaps one of its classifiers."""
    if classifier:
        if study is SVM:
            raise InputError("--classifier belongs to the news study: leave out --study svm.")
        return NEWS, classifier
    owners = {key.partition(".")[0] for key in swept}
    if study is None:
        others = owners - {*SVM_ONLY_SETTINGS, *SVM.settings}
        only_svm = owners & SVM_ONLY_SETTINGS and not others
        study = SVM if only_svm or metric == "auc" else NEWS
    match list({tuple(key.split(".")[:2]) for key in swept if key.count(".") > 1}), len(owners):
        case [("classifiers", name)], 1 if study is NEWS:
            return NEWS, name
    return study, None
