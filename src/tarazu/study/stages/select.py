"""Fit the winner again on every row, try its recipe on later articles, and write the metrics."""

from dataclasses import replace

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.errors import naming
from tarazu.evaluation.corrected import corrected_figures
from tarazu.evaluation.metrics import summary
from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_json
from tarazu.model.fitting import fit_model
from tarazu.model.forward import try_forward
from tarazu.model.model import Model
from tarazu.study import paths
from tarazu.study.features import learnt_features
from tarazu.study.members import input_of, recipe_of
from tarazu.study.metrics import metrics_of
from tarazu.study.params import Params


def run(params: Params) -> None:
    best, split = read_json(paths.WINNER_FACTS)["best"], storage.load(paths.NEWS_SPLIT, Split)
    name, member = best["name"], Predictions.read(paths.WINNER_PREDICTIONS)
    recipe, featurize = recipe_of(params, name), learnt_features(params, input_of(params, name))
    with naming(f"classifiers.{name}"):
        final = fit_model(recipe, featurize, split, split.rows("train", "validation", "test"))
        forward = try_forward(recipe, featurize, split, member)

    record, figures = storage.load(paths.WINNER_MEMBER, Model).track_record, best["validation"]
    if forward:
        metrics = metrics_of(params)
        shown = [metrics[key] for key in best["test"]]
        best["forward"] = summary(forward.run.y, forward.run.probabilities, shown)
        if forward.facts["worse_than"]:
            record, figures = forward.track_record, best["forward"]
    replace(final.model, track_record=record, held_out_figures=figures).save(paths.WINNER)
    write_json(paths.FORWARD, forward and forward.facts)
    write_json(paths.NEWS_METRICS, {"best": best | corrected_figures(member, split)})
