"""params.yaml: the settings, with the few additions that dvc.yaml needs."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from tarazu.errors import InputError
from tarazu.study import paths

type Params = dict[str, Any]

# The layout of a study's conf/ and dvc.yaml. `tarazu upgrade` brings an older one up to it.
STUDY_VERSION = 4
VERSION_KEY = "study_version"
DEFAULT_INPUT = "bag_of_words"
ENSEMBLE_INPUT = "members"

_NOT_SETTINGS = (VERSION_KEY, "encoders", "ensembles", "_stamp")  # the last is from version 1
_OPTIONAL_FILES = {"table": "path", "corpus": "corrections", "preprocess": "stop_words_file"}


def parse_yaml(text: bytes, name: str) -> dict[str, Any]:
    """A YAML mapping, read as DVC reads it: PyYAML would take 1e-3 for a string."""
    try:
        values = YAML(typ="safe").load(text) or {}
    except YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise InputError(f"{name} is damaged: it should hold keys with values.")
    return values


def read_params() -> Params:
    """The settings in the current folder's params.yaml."""
    params = parse_yaml(paths.PARAMS.read_bytes(), str(paths.PARAMS))
    check_version(params.get(VERSION_KEY, 1 if "_stamp" in params else STUDY_VERSION))
    return settings_of(params)


def check_version(version: object) -> None:
    """Refuse a study that was laid out for another release."""
    if version == STUDY_VERSION:
        return
    if isinstance(version, int) and version > STUDY_VERSION:
        raise InputError("This study was made by a newer tarazu. Install that one.")
    raise InputError("This study was made by an earlier tarazu. Run `tarazu upgrade`.")


def params_of(settings: Params) -> Params:
    """`settings` as params.yaml holds them. dvc.yaml has no defaults, conditions or filters."""
    params = deepcopy(settings)
    for group, key in _OPTIONAL_FILES.items():
        if section(params, group).get(key) is None:
            section(params, group)[key] = paths.NO_FILE.as_posix()
    classifiers, features = section(params, "classifiers"), section(params, "features")
    pooling = [name for name in classifiers if is_ensemble(section(classifiers, name))]
    params["ensembles"] = section(params, "ensembles") | {n: classifiers.pop(n) for n in pooling}
    for name in classifiers:
        section(classifiers, name).setdefault("_input_", DEFAULT_INPUT)
    encoders = {
        name: {"folder": encoder_folder(features[name]) or paths.NO_FILE.as_posix()}
        for name in features
        if is_encoder(section(features, name))
    }
    for name in features:
        file = paths.embeddings(name) if name in encoders else paths.NO_FILE
        section(features, name)["_embeddings_"] = file.as_posix()
    return params | {"encoders": encoders, VERSION_KEY: STUDY_VERSION}


def settings_of(params: Params) -> Params:
    """The inverse of `params_of`."""
    settings = deepcopy({key: value for key, value in params.items() if key not in _NOT_SETTINGS})
    for group, key in _OPTIONAL_FILES.items():
        if section(settings, group).get(key) == paths.NO_FILE.as_posix():
            settings[group][key] = None
    for name in (classifiers := section(settings, "classifiers")):
        if section(classifiers, name).get("_input_") == DEFAULT_INPUT:
            del classifiers[name]["_input_"]
    classifiers |= deepcopy(section(params, "ensembles"))
    for name in (features := section(settings, "features")):
        section(features, name).pop("_embeddings_", None)
    return settings


def is_ensemble(entry: Params) -> bool:
    """Whether an entry of `classifiers` pools the others."""
    return entry.get("_input_") == ENSEMBLE_INPUT


def is_encoder(entry: Params) -> bool:
    """Whether an entry of `features` reads raw articles, as a sentence encoder does."""
    return entry.get("source") == paths.CORPUS.as_posix()


def encoder_folder(entry: Params) -> str | None:
    """The folder that an entry of `features` takes its encoder from. A Hub name gives None."""
    name = entry.get("name") if is_encoder(entry) else None
    is_folder = isinstance(name, str) and name not in ("", "default") and Path(name).is_dir()
    return name if is_folder else None


def section(settings: Params, key: str) -> Params:
    """A group of settings that have not been checked yet, and so may be anything."""
    return settings[key] if isinstance(settings.get(key), dict) else {}
