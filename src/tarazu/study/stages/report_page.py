"""Gather both studies into one page that opens offline."""

import pyarrow.parquet as pq

from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_text
from tarazu.report.label_editor import label_editor
from tarazu.report.page import confident_mistakes, render_page
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    details, best = read_json(paths.DETAILS), read_json(paths.NEWS_METRICS)["best"]
    runs = {name: Predictions.read(paths.predictions(name)) for name in details["classifiers"]}
    articles, examples = pq.ParquetFile(paths.CORPUS).read(), params["report"]["examples"]
    figures = [*paths.SVM_REPORTS.glob("*.png"), *paths.NEWS_REPORTS.glob("*.png")]
    page = render_page(
        figures={f"{file.parent.name}/{file.stem}": file.read_bytes() for file in figures},
        runs=runs,
        best=best,
        details=details,
        audit=read_json(paths.AUDIT),
        audit_rows=read_json(paths.AUDIT_ROWS),
        editor=label_editor(paths.WRONG_LABELS, paths.LABEL_CHECK, examples),
        mistakes=confident_mistakes(runs[best["name"]].on("validation"), articles, examples),
        examples=examples,
        svm=read_json(paths.SVM_METRICS),
    )
    write_text(paths.PAGE, page)
