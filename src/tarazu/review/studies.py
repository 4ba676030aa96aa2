"""Where each study keeps its per-row predictions, and what they are judged by."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tarazu.errors import InputError, counted, some_of
from tarazu.evaluation.matching import LEAST_SHARED, match
from tarazu.evaluation.metrics import BINARY_METRICS, METRICS, MULTICLASS_METRICS, Metric
from tarazu.evaluation.predictions import Predictions
from tarazu.review.revisions import Revision, Workspace
from tarazu.study import paths
from tarazu.study.metrics import own_metric
from tarazu.study.params import Params, section
from tarazu.study.predictions import restored


@dataclass(frozen=True)
class Study:
    """The svm study or the news study."""

    name: str
    settings: tuple[str, ...]  # those of params.yaml's top-level keys that choose its rows

    def metrics(self, classes: int) -> dict[str, Metric]:
        """Our metrics for a run of this study with so many classes."""
        if self is NEWS:
            return MULTICLASS_METRICS
        return METRICS if classes > 2 else BINARY_METRICS


SVM = Study("svm", ("seed", "split", "table"))
NEWS = Study("news", ("seed", "split", "corpus"))
STUDIES = {study.name: study for study in (SVM, NEWS)}
SVM_ONLY_SETTINGS = frozenset({"table", "svc", "platt"})
_EXACT_WHEN_CUT = ("accuracy", "macro_f1", "log_loss", "ece")


@dataclass(frozen=True)
class Run:
    """A study's model at one revision."""

    model: str
    rows: Predictions  # of the split that was asked for
    held_out: Predictions  # of both splits
    trials: int = 1  # of how many it is the best, where a search chose it on these rows


def read_run(revision: Revision, study: Study, split: str, classifier: str | None) -> Run | None:
    """None where the revision has no such predictions. The news study defaults to its winner."""
    if study is SVM:
        model, path = "svc", paths.SVM_PREDICTIONS
    else:
        model = classifier or revision.yaml(paths.NEWS_METRICS).get("best", {}).get("name", "")
        path = paths.predictions(model)
    if (content := revision.read(path)) is None:
        return None
    held_out = Predictions.parse(content, f"{path} in {revision.name}")
    if held_out.kept and (uncut := revision.in_cache(paths.uncut(path))):
        held_out = restored(held_out, content, uncut)
    searched, trials = revision.search
    affected = split == "validation" and searched and model in _resting_on(searched, revision)
    return Run(model, held_out.on(split), held_out, trials if affected else 1)


def _resting_on(model: str, revision: Revision) -> list[str]:
    """`model`, and the ensembles that pool it."""
    return [model] if model == "svc" else [model, *section(revision.params, "ensembles")]


def declared_metrics(root: Path) -> Params:
    """The entries of `metrics` in the workspace's params.yaml."""
    return section(Workspace(root).params, "metrics")


def find_metric(root: Path, name: str) -> Metric:
    """Our metric of that name, or the workspace's. No code of a past revision ever runs."""
    declared = declared_metrics(root)
    if name not in declared:
        if name in METRICS:
            return METRICS[name]
        raise InputError(
            f"{name} is not a metric. Choose from {', '.join([*METRICS, *declared])}. One that is"
            " new in conf/ reaches params.yaml with `tarazu compose`."
        )
    if (source := str(root / "src")) not in sys.path:
        sys.path.insert(0, source)
    sys.dont_write_bytecode = True  # reading a run changes no file
    return own_metric(name, section(declared, name))


def rotation_gap(runs: dict[str, Run]) -> str | None:
    """Why two named runs differ, if only one of them rotated its validation rows."""
    validation = {name: run.held_out.on("validation") for name, run in runs.items()}
    if len(runs) != 2:
        return None
    (single, few), (rotating, many) = sorted(validation.items(), key=lambda item: len(item[1]))
    if len(many) < 1.5 * len(few) or len(match(few, many).head) < LEAST_SHARED * len(few):
        return None
    if not match(*(run.held_out.on("test") for run in runs.values())).comparable:
        return None
    return (
        f"This is not like for like: {rotating} rotates its validation fold over {len(many):,}"
        f" rows, and {single} validated only {len(few):,} of them, as split.folds=1 and predictions"
        f" of format 1 do. So {rotating} also calibrates on more rows, and the models that it"
        f" tests can learn from more. To compare on equal terms, run both with the same"
        " split.folds."
    )


def cut_note(runs: Iterable[Predictions], metrics: Iterable[str]) -> str | None:
    """What to know of these metrics, if some of `runs` are cut and could not be restored."""
    kept = min((run.kept for run in runs if run.kept), default=None)
    if not kept or not (inexact := [name for name in metrics if name not in _EXACT_WHEN_CUT]):
        return None
    return (
        f"git keeps each row's label and its {counted(kept, 'likeliest class')}, and DVC's cache"
        f" lacks the rest. So what reads other classes is an estimate: {', '.join(inexact)}."
    )


def search_note(runs: Mapping[str, Run], corrected: str) -> str | None:
    """Which named runs `tarazu tune` chose on these very rows, and what is `corrected` for it."""
    tuned = [f"{name} is the best of {r.trials:,}" for name, r in runs.items() if r.trials > 1]
    if not tuned:
        return None
    return f"{some_of(tuned)} trials on these rows, and the {corrected} allow for every trial."
