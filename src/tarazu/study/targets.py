"""Building what a `_target_` entry of params.yaml describes, as Hydra would.

Importing Hydra for this alone would add a fifth to each classifier's stage.
"""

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
# These say what to call and how the pipeline runs it. The target never sees them.
RESERVED_KEYS = ("_target_", "_args_", "_input_", "_tfidf_", "_max_rows_")


def arguments_of(entry: Params) -> Params:
    return {name: value for name, value in entry.items() if name not in RESERVED_KEYS}


def find_target(key: str, entry: Params) -> Any:
    try:
        return resolve_name(entry["_target_"])
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        name = entry["_target_"]
        raise InputError(f"{key}._target_: {name} cannot be imported ({error}).") from error


def build(key: str, value: Any) -> Any:
    """`value` with every `_target_` in it called, the innermost first."""
    if isinstance(value, list):
        return [build(key, item) for item in value]
    if not isinstance(value, dict):
        return value
    if "_target_" not in value:
        return {name: build(f"{key}.{name}", item) for name, item in value.items()}
    target = find_target(key, value)
    positional, named = build(key, value.get("_args_", [])), build(key, arguments_of(value))
    try:
        return target(*positional, **named)
    except (TypeError, ValueError) as error:
        raise InputError(f"{key}: {error}") from error


def parts_of(estimator: Any) -> list[Any]:
    """The estimator, and whatever it nests, such as a pipeline's steps."""
    return [estimator, *estimator.get_params().values()]


def maker_of(entry: Params) -> Params:
    """An entry of `features` without its `source`, which the stage reads."""
    return {name: value for name, value in entry.items() if name != "source"}


def seeded(estimator: Any, seed: int) -> Any:
    for part in parts_of(estimator):
        if getattr(part, "random_state", seed) is None:
            part.random_state = seed
    return estimator
