"""Fit the winner again on every row, try its recipe on later articles, and write the metrics."""

from dataclasses import replace

from tarazu import storage
from tarazu.arrays import Ints
from tarazu.corpus.split import Split
from tarazu.errors import naming
from tarazu.evaluation.corrected import corrected_figures
from tarazu.evaluation.metrics import summary
from tarazu.evaluation.predictions import Predictions
from tarazu.files import read_json, write_json
from tarazu.model.ensemble import fit_ensemble
from tarazu.model.fitting import Fitted, HeldOut, fit_model
from tarazu.model.forward import try_forward
from tarazu.model.model import Model
from tarazu.study import paths
from tarazu.study.features import learnt_features
from tarazu.study.members import input_of, recipe_of
from tarazu.study.metrics import metrics_of
from tarazu.study.params import Params, is_ensemble


def run(params: Params) -> None:
    best, split = read_json(paths.WINNER_FACTS)["best"], storage.load(paths.NEWS_SPLIT, Split)
    name, member = best["name"], Predictions.read(paths.WINNER_PREDICTIONS)
    # The winner's own scores, or those of each member that it pools.
    known = {key: HeldOut(*pair) for key, pair in storage.load(paths.WINNER_SCORES, dict).items()}
    features = {key: learnt_features(params, input_of(params, key)) for key in known}

    def fit(rows: Ints, reuse: bool = False) -> Fitted:
        fits = [
            fit_model(
                recipe_of(params, key), featurize, split, rows, (), known[key] if reuse else None
            )
            for key, featurize in features.items()
        ]
        if is_ensemble(params["classifiers"][name]):
            return fit_ensemble(recipe_of(params, name), fits, split, rows)
        return fits[0]

    with naming(f"classifiers.{name}"):
        final = fit(split.rows("train", "validation", "test"), reuse=True)
        forward = try_forward(fit, split, member)  # the rotations saw the later rows, so no reuse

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
