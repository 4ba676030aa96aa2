"""A member of the sweep as the study describes it: its recipe, and its cached features."""

from hashlib import sha256
from typing import Any

from tarazu import storage
from tarazu.arrays import Ints
from tarazu.corpus.split import Split
from tarazu.errors import InputError
from tarazu.model.featurizer import Features
from tarazu.model.fitting import Featurize, Recipe
from tarazu.study import paths
from tarazu.study.params import DEFAULT_INPUT, Params
from tarazu.study.targets import build, seeded


def recipe_of(params: Params, name: str) -> Recipe:
    """What `classifiers.NAME` and the settings beside it ask for."""
    entry, text = params["classifiers"][name], params["corpus"]["text"] or ()
    return Recipe(
        name=name,
        estimator=seeded(build(f"classifiers.{name}", entry), params["seed"]),
        tfidf=entry.get("_tfidf_", False),
        calibration=params["calibration"]["method"],
        seed=params["seed"],
        source=f"articles of {paths.corpus_name(params['corpus']['path'])}",
        text_columns=(text,) if isinstance(text, str) else tuple(text),
    )


def check_size(params: Params, name: str, split: Split) -> None:
    """Refuse more training rows than the classifier's `_max_rows_`."""
    key = f"classifiers.{name}"
    rows, limit = len(split.rotations[0].training), params["classifiers"][name].get("_max_rows_")
    if limit and rows > limit:
        raise InputError(
            f"{key}: {rows:,} training rows are over its limit of {limit:,}, past which it is very"
            f" slow. Use sweep=large, or raise {key}._max_rows_."
        )


def input_of(params: Params, name: str) -> str:
    """The name of the features that a classifier reads."""
    return params["classifiers"][name].get("_input_", DEFAULT_INPUT)


def cached_features(name: str) -> Featurize:
    """The features that a stage saved under `name`, for the training rows of any of its fits."""
    saved: Any = storage.load(paths.features(name), object, mapped=True)
    if isinstance(saved, Features):  # nothing in them is learnt
        return lambda _: saved
    unfitted, fits = saved
    return lambda rows: unfitted.extracted(*fits[key_of(rows)])


def key_of(rows: Ints) -> str:
    """What a fit's features are saved under."""
    return sha256(rows.astype("<i8")).hexdigest()
