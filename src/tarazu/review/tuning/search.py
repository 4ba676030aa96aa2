"""A whole search, from its options to its experiment. The current folder is the scratch copy."""

import hashlib
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from tarazu.errors import InputError, counted
from tarazu.evaluation.metrics import rounded
from tarazu.parallel import computing_on
from tarazu.review.experiments import find_experiments
from tarazu.review.git import commit_of
from tarazu.review.layout import Block, Heading, Note, Table, number
from tarazu.review.revisions import TUNED
from tarazu.review.studies import NEWS, SVM, read_run
from tarazu.review.tuning import pipeline
from tarazu.review.tuning.objective import Objective, objective_of
from tarazu.review.tuning.scratch import FOLDER, Request
from tarazu.review.tuning.settings import TrialSettings
from tarazu.review.tuning.space import parse_space
from tarazu.review.tuning.trials import Journal, Trial, loss_of, run_trials
from tarazu.study import paths
from tarazu.study.config.compose import compose_conf

_SHOWN_TRIALS = 5


@dataclass(frozen=True)
class Result:
    """A finished search.

    Attributes:
        value: The experiment's own figure, from its predictions.
        trials: Best first. Failures come last.
    """

    experiment: str
    commit: str | None
    study: str
    classifier: str | None
    metric: str
    value: float | None
    trials: list[Trial]
    notes: list[str]


def search(request: Request) -> Result:
    """Update the features, run the trials, and make the best of them an experiment."""
    workspace, space = Path(request.workspace), parse_space(request.overrides)
    if any(experiment.name == request.name for experiment in find_experiments(workspace)):
        raise InputError(
            f"There is already an experiment {request.name}. Choose another --name, or free that"
            f" one with `dvc exp remove {request.name}`."
        )
    settings = TrialSettings(space, request.classifier)
    name = settings.classifier
    composed = compose_conf() if space.fixed else settings.base
    pipeline.adopt_settings(workspace, settings.base, composed)
    settings.check()
    pipeline.update_inputs(f"classify@{name}" if name else "train_svc")
    objective = objective_of(settings, request.metric)
    trials = _run_with_progress(request, objective)
    best, metric, study = trials[0], objective.metric, NEWS if name else SVM
    if best.value is None:
        raise InputError(f"Every trial failed. The first, {_overrides_of(best)}: {best.error}")

    identity = repr([commit_of(Path(), "HEAD"), objective.identity, best.overrides]).encode()
    exp_name = request.name or f"tune-{name or 'svc'}-{hashlib.sha256(identity).hexdigest()[:6]}"
    _tell(f"Running {_overrides_of(best)} as the experiment {exp_name}.")
    chosen = compose_conf(*space.fixed, *best.overrides)
    subject = TUNED.format(trials=sum(t.value is not None for t in trials), model=name or "svc")
    experiment = pipeline.run_experiment(workspace, exp_name, subject, chosen, composed)
    run = read_run(experiment, study, "validation", name)
    if not run:
        raise InputError(f"{exp_name} has no predictions in git: see {paths.PIPELINE}.")
    value, notes = rounded(metric(run.rows.y, run.rows.probabilities)), []
    if value != rounded(best.value):
        notes.append(
            f"The trial scored {number(best.value)}, unlike its experiment. Does the model draw"
            " numbers with no seed?"
        )
    return Result(exp_name, experiment.commit, study.name, name, metric.name, value, trials, notes)


def _run_with_progress(request: Request, objective: Objective) -> list[Trial]:
    """Run the trials with a line for each, and return them best first."""
    settings, metric = objective.settings, objective.metric
    space, base = settings.space, settings.base
    total = int(min(request.trials, space.size))
    source = base["corpus" if settings.classifier else "table"]["path"]
    _tell(
        f"Searching {settings.classifier or 'the SVC'} on"
        f" {paths.corpus_name(source) if source else 'the synthetic table'} by validation"
        f" {metric.name}: {counted(total, 'trial')}."
    )
    journal = Journal(Path(request.workspace, FOLDER, f"{objective.identity[:32]}.jsonl"))
    seed = base["seed"] if request.seed is None else request.seed

    def order(trial: Trial) -> tuple[float, int]:
        return loss_of(trial, metric.higher_is_better), trial.number

    trials: list[Trial] = []
    with computing_on(base["compute"].get("address")):
        for trial in run_trials(space, objective, metric.higher_is_better, total, seed, journal):
            trials = sorted([*trials, trial], key=order)
            figures = f"{number(trial.value) or 'failed'}  best {number(trials[0].value) or '-'}"
            remark = trial.error or ("(kept from an earlier run)" if trial.resumed else "")
            place = f"{trial.number:>{len(str(total))}}/{total}"
            _tell(f"{place}  {figures}  {_overrides_of(trial)}  {remark}".rstrip())
    return trials


def result_blocks(result: Result) -> list[Block]:
    """The best trials, and what to do next."""
    scored = [trial for trial in result.trials if trial.value is not None]
    keys = [line.partition("=")[0].lstrip("+") for line in scored[0].overrides]
    rows = [
        [str(t.number), *(line.partition("=")[2] for line in t.overrides), number(t.value)]
        for t in scored[:_SHOWN_TRIALS]
    ]
    failed, count = len(result.trials) - len(scored), len(result.trials)
    subject = f"--classifier {result.classifier}" if result.classifier else "--study svm"
    notes = [
        *([f"{failed:,} of {count:,} trials failed."] if failed else []),
        f"Trial {scored[0].number} is the experiment {result.experiment}, with {result.metric}"
        f" {number(result.value)}.",
        *result.notes,
        "The best of many trials is partly lucky: quote its test figure, not this one.",
        f"Compare it: tarazu rank {subject} --metric {result.metric}",
        f"Keep it:    tarazu promote {shlex.quote(result.experiment)}",
    ]
    return [
        Heading(f"{result.classifier or result.study}: validation {result.metric}"),
        Table(["trial", *keys, result.metric], rows, ">" * (len(keys) + 2)),
        *map(Note, notes),
    ]


def _overrides_of(trial: Trial) -> str:
    return " ".join(trial.overrides)


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
