"""Rank the sweep on its validation rows, and choose the winner."""

import shutil
import sys
from collections.abc import Collection

from tarazu.errors import InputError
from tarazu.evaluation.metrics import Metrics, summary
from tarazu.evaluation.predictions import Predictions
from tarazu.evaluation.selection import choose
from tarazu.files import read_json, replacing, write_json
from tarazu.study import paths
from tarazu.study.metrics import reported_metrics
from tarazu.study.params import Params
from tarazu.study.targets import BUILT_IN_INPUTS


def run(params: Params) -> None:
    names, selection = sorted(params["classifiers"]), params["selection"]
    _remove_leftovers(names, [*BUILT_IN_INPUTS, "fields", *params["features"]])
    saveable = [name for name in names if paths.model(name).exists()]
    if not saveable:
        raise InputError(
            "classifiers: a model file can hold none of these, so there is no winner to save. Add"
            " one of the families that docs/configuration.md lists."
        )
    runs = {name: Predictions.read(paths.predictions(name)) for name in names}
    validation = {name: run.on("validation") for name, run in runs.items()}
    shown = reported_metrics(params)
    metric = shown[selection["metric"]]
    choice = choose(validation, metric, saveable, selection["incumbent"])
    if choice.unsaveable:
        print(
            f"{choice.unsaveable} would have won, but a model file cannot hold it, so"
            f" {choice.winner} is saved. docs/extending.md says how to make it saveable.",
            file=sys.stderr,
        )

    board = {n: summary(validation[n].y, validation[n].probabilities, shown) for n in choice.ranked}
    write_json(paths.LEADERBOARD, board)
    write_json(paths.CHOICE, choice._asdict())
    _hand_over(params, choice.winner, runs[choice.winner], shown)


def _hand_over(params: Params, name: str, run: Predictions, metrics: Metrics) -> None:
    """Give `select` the winner alone, so that a change to a loser does not fit it again."""
    sides = {side: run.on(side) for side in ("validation", "test")}
    figures = {side: summary(r.y, r.probabilities, metrics) for side, r in sides.items()}
    winner = {
        "best": {"name": name} | figures,
        "settings": repr(params["classifiers"][name]),
        "code": read_json(paths.fit_record(name))["code"],
    }
    write_json(paths.WINNER_FACTS, winner)
    for source, copy in (
        (paths.model(name), paths.WINNER_MEMBER),
        (paths.predictions(name), paths.WINNER_PREDICTIONS),
    ):
        with replacing(copy) as scratch:
            shutil.copyfile(source, scratch)


def _remove_leftovers(names: Collection[str], features: Collection[str]) -> None:
    """DVC hashes these folders whole, and keeps the outputs of whatever left the sweep."""
    for folder, kept in (paths.NEWS_PREDICTIONS, names), (paths.FEATURES, features):
        for file in folder.iterdir():
            if file.suffix in (".csv", ".safetensors") and file.stem not in kept:
                file.unlink()
    for folder in paths.CLASSIFIERS.iterdir():
        if folder.name not in names and paths.fit_record(folder.name).exists():
            shutil.rmtree(folder)
