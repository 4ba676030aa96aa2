"""params.yaml, read as DVC reads it."""

from typing import Any

from ruamel.yaml import YAML, YAMLError

from tarazu.errors import InputError
from tarazu.study import paths

type Params = dict[str, Any]

STAMP = "_stamp"


def parse_yaml(text: bytes, name: str) -> dict[str, Any]:
    # YAML 1.2, like DVC: PyYAML would take 1e-3 for a string.
    try:
        values = YAML(typ="safe").load(text) or {}
    except YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise InputError(f"{name} is damaged: it should hold keys with values.")
    return values


def read_params() -> Params:
    return parse_yaml(paths.PARAMS.read_bytes(), str(paths.PARAMS))


def settings_of(params: Params) -> Params:
    """`params` without their bookkeeping."""
    return {key: value for key, value in params.items() if key != STAMP}
