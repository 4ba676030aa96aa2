"""Choose the winner on validation log loss, and write the news study's metrics."""

import shutil
from collections.abc import Collection

from tarazu.errors import InputError
from tarazu.evaluation.metrics import HEADLINE_METRICS, log_loss, summary
from tarazu.evaluation.predictions import Predictions
from tarazu.files import replacing, write_json
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    names = sorted(params["classifiers"])
    _remove_leftovers(names)
    runs = {name: Predictions.read(paths.predictions(name)) for name in names}
    validation = {name: run.on("validation") for name, run in runs.items()}
    losses = {name: log_loss(run.y, run.probabilities) for name, run in validation.items()}
    ranked = sorted(runs, key=lambda name: (losses[name], name))
    best = next((name for name in ranked if paths.model(name).exists()), None)
    if best is None:
        raise InputError(
            "classifiers: a model file can hold none of these, so there is no winner to save. Add"
            " one of the families that docs/configuration.md lists."
        )

    with replacing(paths.WINNER) as scratch:
        shutil.copyfile(paths.model(best), scratch)
    figures = {side: _figures(runs[best].on(side)) for side in ("validation", "test")}
    write_json(paths.NEWS_METRICS, {"best": {"name": best} | figures})
    write_json(paths.LEADERBOARD, {name: _figures(validation[name]) for name in ranked})


def _figures(run: Predictions) -> dict[str, float | None]:
    return summary(run.y, run.probabilities, HEADLINE_METRICS)


def _remove_leftovers(names: Collection[str]) -> None:
    """DVC hashes these folders whole, and keeps the outputs of a classifier that left the sweep."""
    for file in paths.NEWS_PREDICTIONS.glob("*.csv"):
        if file.stem not in names:
            file.unlink()
    for folder in paths.CLASSIFIERS.iterdir():
        if folder.name not in names and paths.fit_record(folder.name).exists():
            shutil.rmtree(folder)
