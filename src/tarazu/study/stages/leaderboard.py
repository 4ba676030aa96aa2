"""Rank the sweep on its validation rows, and choose the winner."""

import shutil
import sys

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.errors import InputError
from tarazu.evaluation.metrics import Metrics
from tarazu.evaluation.predictions import Predictions
from tarazu.evaluation.selection import choose
from tarazu.files import read_json, replacing, write_json
from tarazu.study import paths
from tarazu.study.metrics import reported_metrics
from tarazu.study.params import Params
from tarazu.study.predictions import load_predictions
from tarazu.study.results import known_scores, remove_leftovers


def run(params: Params) -> None:
    names, selection = sorted(params["classifiers"]), params["selection"]
    remove_leftovers(params)
    saveable = [name for name in names if paths.model(name).exists()]
    if not saveable:
        raise InputError(
            "classifiers: a model file can hold none of these, so there is no winner to save. Add"
            " one of the families that docs/configuration.md lists."
        )
    runs = {name: load_predictions(paths.predictions(name)) for name in names}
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

    write_json(paths.LEADERBOARD, {name: validation[name].summary(shown) for name in choice.ranked})
    write_json(paths.CHOICE, choice._asdict())
    _export_winner(params, choice.winner, runs[choice.winner], shown)


def _export_winner(params: Params, name: str, run: Predictions, metrics: Metrics) -> None:
    """Give `select` the winner alone, so that a change to a loser does not fit it again."""
    figures = run.summary_by_split(metrics)
    fitted = list(read_json(paths.fit_record(name)).get("weights", [name]))  # an ensemble's members
    recipes = {
        key: [repr(params["classifiers"][key]), read_json(paths.fit_record(key))["code"]]
        for key in (name, *fitted)
    }
    write_json(paths.WINNER_FACTS, {"best": {"name": name} | figures, "recipes": recipes})
    split = storage.load(paths.NEWS_SPLIT, Split)
    storage.save(paths.WINNER_SCORES, {key: known_scores(key, split) for key in fitted})
    for source, copy in (
        (paths.model(name), paths.WINNER_MEMBER),
        (paths.predictions(name), paths.WINNER_PREDICTIONS),
    ):
        with replacing(copy) as scratch:
            shutil.copyfile(source, scratch)
