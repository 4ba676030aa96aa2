"""Building what a `_target_` entry of params.yaml describes."""

from typing import Any

from tarazu.runtime.errors import InputError
from tarazu.study.params import Params

DEFAULT_INPUT = "bag_of_words"
# These tell the pipeline how to run the target, which never sees them.
PIPELINE_KEYS = ("_input_", "_tfidf_", "_max_rows_", "source")


def arguments_of(entry: Params) -> Params:
    return {name: value for name, value in entry.items() if name not in PIPELINE_KEYS}


def build(key: str, entry: Params) -> Any:
    from hydra.errors import InstantiationException
    from hydra.utils import instantiate

    try:
        return instantiate(arguments_of(entry), _convert_="all")
    except InstantiationException as error:
        raise InputError(f"{key}: {error.__cause__ or error}") from error
