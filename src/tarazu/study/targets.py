"""Building what a `_target_` entry of params.yaml describes."""

from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from tarazu.errors import InputError
from tarazu.study.params import Params

# What each input holds. A classifier says which it takes by `reads`, and by default takes counts.
BUILT_IN_INPUTS = {
    "bag_of_words": "counts",
    "words": "counts",
    "plain_words": "counts",
    "tokens": "documents",
}
# These say how the pipeline runs a classifier. The target never sees them.
PIPELINE_KEYS = ("_input_", "_tfidf_", "_max_rows_")
RESERVED_KEYS = ("_target_", "_args_", "_partial_", "_convert_", "_recursive_", *PIPELINE_KEYS)


def find_target(key: str, entry: Params) -> Any:
    """The class or function that `entry` names. Errors call the entry `key`."""
    name = entry["_target_"]
    try:
        try:
            return resolve_name(name)
        except AttributeError:  # resolve_name hides why a module inside a package failed
            import_module(name.rpartition(".")[0])
            raise
    except Exception as error:  # a user's module may raise anything
        raise InputError(f"{key}._target_: {name} cannot be imported ({error}).") from error


def build(key: str, entry: Params) -> Any:
    """`entry` called as Hydra's `instantiate` calls it.

    Importing Hydra adds a tenth to a classifier's stage, so plain arguments are passed directly.
    """
    arguments = {name: value for name, value in entry.items() if name not in PIPELINE_KEYS}
    named = {name: value for name, value in arguments.items() if name not in RESERVED_KEYS}
    if len(named) + 1 == len(arguments) and "_target_" not in repr(named):
        call = partial(find_target(key, entry), **named)
    else:
        from hydra.utils import instantiate

        call = partial(instantiate, {"_convert_": "all"} | arguments)
    try:
        return call()
    except Exception as error:  # a user's constructor may raise anything
        raise InputError(f"{key}: {error.__cause__ or error}") from error


def parts_of(estimator: Any) -> list[Any]:
    """The estimator, and whatever it nests, such as a pipeline's steps."""
    return [estimator, *estimator.get_params().values()]


def maker_of(entry: Params) -> Params:
    """An entry of `features` without its `source`, which the stage reads."""
    return {name: value for name, value in entry.items() if name != "source"}


def seeded(estimator: Any, seed: int) -> Any:
    """`estimator`, with `seed` in each part that has no `random_state` of its own."""
    for part in parts_of(estimator):
        if getattr(part, "random_state", seed) is None:
            part.random_state = seed
    return estimator
