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
# The target never sees these: Hydra's keys, and those that say how the pipeline runs a classifier.
RESERVED_KEYS = (
    *("_target_", "_args_", "_partial_", "_convert_", "_recursive_"),
    *("_input_", "_tfidf_", "_max_rows_"),
)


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
    """`entry` called as Hydra's `instantiate` calls it, with plain dicts and lists as arguments.

    Importing Hydra for this would add a tenth to every classifier's stage.
    """

    def built(value: Any, at: str) -> Any:
        if not entry.get("_recursive_", True):
            return value
        if isinstance(value, list):
            return [built(item, f"{at}.{place}") for place, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        if "_target_" in value:
            return build(at, value)
        return {name: built(inner, f"{at}.{name}") for name, inner in value.items()}

    target = find_target(key, entry)
    positional = built(entry.get("_args_", []), f"{key}._args_")
    named = {n: built(value, f"{key}.{n}") for n, value in entry.items() if n not in RESERVED_KEYS}
    try:
        call = partial(target, *positional, **named)
        return call if entry.get("_partial_") else call()
    except Exception as error:  # a user's constructor may raise anything
        raise InputError(f"{key}: {error}") from error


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
