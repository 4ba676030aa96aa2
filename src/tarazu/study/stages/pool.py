"""Weigh the sweep's members on their rotations' predictions, and save them as one ensemble."""

import sys

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.errors import InputError, naming, some_of
from tarazu.model.ensemble import fit_ensemble, weights_of
from tarazu.study import paths
from tarazu.study.members import recipe_of
from tarazu.study.params import Params, is_ensemble
from tarazu.study.results import load_member, remove_leftovers, save_results


def run(params: Params, name: str) -> None:
    remove_leftovers(params)
    split = storage.load(paths.NEWS_SPLIT, Split)
    others = sorted(key for key, entry in params["classifiers"].items() if not is_ensemble(entry))
    saveable = [key for key in others if paths.model(key).exists()]
    with naming(f"classifiers.{name}"):
        if not saveable:
            raise InputError(
                "a model file can hold none of the other classifiers, so there is nothing to pool."
                " Add one of the families that docs/configuration.md lists."
            )
        members = list(map(load_member, saveable))
        ensemble = fit_ensemble(recipe_of(params, name), members, split, split.training)
    if left_out := [key for key in others if key not in saveable]:
        print(
            f"{name} leaves out what no model file can hold: {some_of(left_out)}.", file=sys.stderr
        )

    weights = {key: round(weight, 4) for key, weight in weights_of(ensemble.model).items()}
    code = (paths.CODE / f"pool@{name}").read_text()
    save_results(name, ensemble, split, code=code, weights=weights)
