"""The HTML report: one file, with nothing to fetch."""

from base64 import b64encode
from typing import Any

import numpy as np
import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined

from tarazu.evaluation.metrics import confusion, is_right, per_class
from tarazu.evaluation.predictions import Predictions
from tarazu.report.headlines import headlines
from tarazu.strings import arrow_of

# A matrix over more classes than this cannot be read, and would make the page huge.
MAX_CLASSES_IN_MATRIX = 30
_TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "log_loss": "Log loss",
    "brier": "Brier",
    "ece": "ECE",
}


def render_page(figures: dict[str, bytes], runs: dict[str, Predictions], **facts: Any) -> str:
    """The page's HTML, from PNGs by name, each classifier's predictions and the reports' facts."""
    environment = Environment(
        loader=PackageLoader("tarazu.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": lambda value: f"{value:.1%}",
        "decimal": lambda value: "–" if value is None else f"{value:.3f}",
        "metric_title": lambda name: _TITLES.get(name, name),
        "thousands": lambda value: f"{value:,}",
    }
    return environment.get_template("index.html").render(
        images={name: b64encode(png).decode() for name, png in figures.items()},
        classes={name: _class_rows(run.on("test")) for name, run in runs.items()},
        max_classes_in_matrix=MAX_CLASSES_IN_MATRIX,
        **facts,
    )


def confident_mistakes(run: Predictions, articles: pa.Table, count: int) -> list[dict[str, Any]]:
    """The `count` rows that `run` got most surely wrong, with their titles."""
    wrong = run[~is_right(run.y, run.probabilities)]
    wrong = wrong[np.argsort(-wrong.probabilities.max(axis=1), kind="stable")[:count]]
    places = {row_id: place for place, row_id in enumerate(articles["id"].to_pylist())}
    quoted = articles.take(arrow_of(np.array([places[row_id] for row_id in wrong.ids], int)))
    return [
        {
            "row": row,
            "title": title,
            "label": run.classes[code],
            "predicted": run.classes[probabilities.argmax()],
            "probability": probabilities.max(),
        }
        for row, title, code, probabilities in zip(
            quoted["row"].to_pylist(), headlines(quoted), wrong.y, wrong.probabilities, strict=True
        )
    ]


def _class_rows(run: Predictions) -> list[dict[str, Any]]:
    """Each class's scores and its row of the confusion matrix, the largest class first."""
    scores, counts = per_class(run.y, run.probabilities), confusion(run.y, run.probabilities)
    order = np.argsort(-scores.support, kind="stable")
    return [
        {"name": run.classes[code], "predicted": counts[code, order].tolist()}
        | {name: values[code].item() for name, values in scores._asdict().items()}
        for code in order
    ]
