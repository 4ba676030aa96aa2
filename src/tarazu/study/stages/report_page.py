"""Gather both studies into one page that opens offline."""

from pathlib import Path
from typing import Any

from tarazu import storage
from tarazu.corpus.table import Table
from tarazu.evaluation.metrics import is_right, majority_baseline
from tarazu.evaluation.paired import intervals
from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_text
from tarazu.report.examples import confident_mistakes, titled_duplicates
from tarazu.report.label_editor import label_editor
from tarazu.report.page import FOLDED, render_page
from tarazu.study import paths
from tarazu.study.nested import leaves
from tarazu.study.params import Params

# This stage's entry in dvc.yaml lists each group, so that the page cannot show a stale one.
SETTINGS = (
    *("seed", "split", "corpus", "preprocess", "bag_of_words", "features", "classifiers"),
    *("calibration", "metrics", "selection", "report", "table", "svc", "platt"),
)


def run(params: Params) -> None:
    details, best = read_json(paths.DETAILS), read_json(paths.NEWS_METRICS)["best"]
    runs = {name: Predictions.read(paths.predictions(name)) for name in details["classifiers"]}
    examples = params["report"]["examples"]
    audit_rows, quoted = read_json(paths.AUDIT_ROWS), FOLDED * examples
    validation = runs[best["name"]].on("validation")
    page = render_page(
        figures={file.stem: file.read_bytes() for file in paths.SVM_REPORTS.glob("*.png")},
        runs=runs,
        best=best,
        details=details,
        audit=read_json(paths.AUDIT),
        audit_rows=audit_rows,
        editor=label_editor(paths.WRONG_LABELS, paths.LABEL_CHECK),
        mistakes=confident_mistakes(validation, paths.CORPUS, quoted),
        mistake_count=int((~is_right(validation.y, validation.probabilities)).sum()),
        duplicates=titled_duplicates(audit_rows["duplicates"][:quoted], paths.CORPUS),
        examples=examples,
        svm=_svm_study(),
        settings={group: _without_folders(params[group], group) for group in SETTINGS},
    )
    write_text(paths.PAGE, page)


def _svm_study() -> dict[str, Any]:
    test = Predictions.read(paths.SVM_PREDICTIONS).on("test")
    return read_json(paths.SVM_METRICS) | {
        "table": storage.load(paths.TABLE, Table),
        "test_rows": len(test),
        "interval": intervals(test, ["accuracy"])["accuracy"],
        "baseline": majority_baseline(test.y, test.classes),
    }


def _without_folders(settings: Any, group: str) -> dict[str, Any]:
    """Each value by its dotted key. The page is passed around, so it names no machine's folders."""
    return {
        key: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for key, value in leaves(settings, group)
    }
