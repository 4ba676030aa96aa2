"""Where each study keeps its per-row predictions, and what they are judged by."""

from dataclasses import dataclass

from tarazu.evaluation.metrics import BINARY_METRICS, MULTICLASS_METRICS, Metric
from tarazu.evaluation.predictions import Predictions
from tarazu.review.revisions import Revision
from tarazu.study import paths


@dataclass(frozen=True)
class Study:
    name: str
    metrics: dict[str, Metric]
    settings: tuple[str, ...]  # those of params.yaml's top-level keys that choose its rows


SVM = Study("svm", BINARY_METRICS, ("seed", "split", "table"))
NEWS = Study("news", MULTICLASS_METRICS, ("seed", "split", "corpus"))
STUDIES = {study.name: study for study in (SVM, NEWS)}


@dataclass(frozen=True)
class Run:
    """A study's model at one revision."""

    model: str
    rows: Predictions


def read_run(revision: Revision, study: Study, split: str, classifier: str | None) -> Run | None:
    """None where the revision has no such predictions. The news study defaults to its winner."""
    if study is SVM:
        model, path = "svc", paths.SVM_PREDICTIONS
    else:
        model = classifier or revision.yaml(paths.NEWS_METRICS).get("best", {}).get("name", "")
        path = paths.predictions(model)
    if (content := revision.read(path)) is None:
        return None
    return Run(model, Predictions.parse(content, f"{path} in {revision.name}").on(split))
