"""Fit one member of the sweep in each rotation and on all its training rows, and save it."""

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.errors import naming
from tarazu.model.fitting import fit_model
from tarazu.study import paths
from tarazu.study.members import cached_features, check_size, input_of, recipe_of
from tarazu.study.params import Params
from tarazu.study.results import save_results, save_scores, scored


def run(params: Params, name: str) -> None:
    split = storage.load(paths.NEWS_SPLIT, Split)
    check_size(params, name, split)
    recipe, featurize = recipe_of(params, name), cached_features(input_of(params, name))
    with naming(f"classifiers.{name}"):
        member = scored(fit_model(recipe, featurize, split, split.training, split.rotations), split)
        # `select` fits the winner again, and must rerun even where new code gave this very member.
        save_results(name, member, split, code=(paths.CODE / f"classify@{name}").read_text())
    save_scores(name, member)
