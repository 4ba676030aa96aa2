"""The HTML report: one file, with nothing to fetch."""

import json
from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tarazu.errors import counted
from tarazu.evaluation.predictions import Predictions
from tarazu.report import classes

# A list shows its first items, folds up to this many times as many, and names a file for the rest.
FOLDED = 10
_TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "log_loss": "Log loss",
    "brier": "Brier",
    "ece": "ECE",
    "auc": "AUC",
}


def render_page(figures: dict[str, bytes], runs: dict[str, Predictions], **facts: Any) -> str:
    """The page's HTML, from PNGs by name, each classifier's predictions and the reports' facts."""
    environment = Environment(
        loader=PackageLoader("tarazu.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "percent": lambda value: f"{value:.1%}",
        "share": _whole_percent,
        "level": lambda value: f"{100 * value:g}%",
        "decimal": lambda value: "–" if value is None else f"{value:.3f}",
        "metric_title": lambda name: _TITLES.get(name, name),
        "thousands": lambda value: f"{value:,}",
        "counted": counted,
        "setting": lambda v: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False),
    }
    return environment.get_template("index.html").render(
        images={name: b64encode(png).decode() for name, png in figures.items()},
        classes={name: classes.class_reports(run) for name, run in runs.items()},
        matrices={name: classes.confusion_matrix(run) for name, run in runs.items()},
        confusions=classes.confusions(runs[facts["best"]["name"]]),
        positive=runs[facts["best"]["name"]].classes[-1],
        grading=classes,
        folded=FOLDED,
        **facts,
    )


def _whole_percent(share: float | None) -> str:
    """A share to the nearest percent, but never 0% for some or 100% for nearly all."""
    if share is None:
        return "–"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
