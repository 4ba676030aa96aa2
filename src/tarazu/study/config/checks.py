"""Everything that can be known to be wrong before a stage runs."""

import inspect
from pathlib import Path
from typing import Any

from tarazu.errors import InputError
from tarazu.installed import require
from tarazu.parallel import computing_on
from tarazu.study import paths
from tarazu.study.config.data_files import refuse_files_bound_for_git, refuse_missing_files
from tarazu.study.config.lock import Stages, has_run
from tarazu.study.config.schema import check_schema, suggest
from tarazu.study.metrics import metrics_of
from tarazu.study.params import DEFAULT_INPUT, ENSEMBLE_INPUT, Params, is_ensemble
from tarazu.study.targets import (
    BUILT_IN_INPUTS,
    RESERVED_KEYS,
    build,
    find_target,
    maker_of,
    parts_of,
)


def check_settings(settings: Params, locked: Stages) -> None:
    """Raise an InputError that names the setting at fault. `locked` is dvc.lock's stages."""
    if stray := next(paths.CONF.rglob("*.yml"), None):
        raise InputError(f"{stray}: Hydra reads only files that end in .yaml. Rename it.")
    check_schema(settings)
    refuse_missing_files(settings)
    refuse_files_bound_for_git(settings)
    if settings["preprocess"].get("cleaning"):
        from tarazu.study.cleaning import steps_of

        steps_of(settings)
    metrics, chosen = list(metrics_of(settings)), settings["selection"]["metric"]
    if chosen not in metrics:
        raise InputError(f"selection.metric is {chosen!r}, but should be one of {metrics}.")
    inputs = BUILT_IN_INPUTS | {ENSEMBLE_INPUT: "members"}
    for name, entry in settings["features"].items():
        if name in (*BUILT_IN_INPUTS, "fields", ENSEMBLE_INPUT):
            raise InputError(f"features.{name}: the pipeline makes features of that name itself.")
        maker = _check_target(f"features.{name}", maker_of(entry))
        usual = "documents" if Path(entry["source"]) == paths.CORPUS else "vectors"
        inputs[name] = getattr(maker, "gives", usual)
    for name, entry in settings["classifiers"].items():
        _check_input(f"classifiers.{name}", entry, list(inputs))
        # The check imports scikit-learn, so skip it for settings that have run before. A neural
        # classifier is always checked, since its extra may not be installed here.
        if not has_run(locked, name, entry) or entry["_target_"].startswith("tarazu.neural."):
            _check_classifier(f"classifiers.{name}", entry, inputs)
    if all(map(is_ensemble, settings["classifiers"].values())):
        raise InputError("classifiers: an ensemble pools the sweep's other classifiers. Add some.")
    with computing_on(settings["compute"].get("address")) as cluster:
        if cluster:
            cluster.connect()


def _check_input(key: str, entry: Params, inputs: list[str]) -> None:
    reads = entry.get("_input_", DEFAULT_INPUT)
    if reads not in inputs:
        raise InputError(f"{key}._input_ is {reads!r}, but it can read only {inputs}.")


def _check_classifier(key: str, entry: Params, inputs: dict[str, str]) -> None:
    from sklearn.base import BaseEstimator, is_classifier

    estimator = _check_target(key, entry)
    is_ours = hasattr(estimator, "check_settings")
    if not (isinstance(estimator, BaseEstimator) and (is_classifier(estimator) or is_ours)):
        raise InputError(f"{key}._target_: {entry['_target_']} is not a scikit-learn classifier.")
    reads = getattr(estimator, "reads", "counts")
    _check_input(key, entry, [name for name in inputs if inputs[name] == reads])
    if entry.get("_tfidf_") and reads != "counts":
        raise InputError(f"{key}._tfidf_ needs counts, and this classifier reads {reads}.")
    for part in parts_of(estimator):
        if hasattr(part, "check_settings"):
            try:
                part.check_settings()
            except InputError as error:
                raise InputError(f"{key}.{str(error).split()[0]}: {error}") from error
        elif hasattr(part, "_parameter_constraints"):
            try:
                part._validate_params()
            except ValueError as error:
                name = str(error).split("'")[1]
                raise InputError(f"{key}.{name}: {error}") from error


def _check_target(key: str, entry: Params) -> Any:
    target = find_target(key, entry)
    if not callable(target):
        raise InputError(f"{key}._target_: {entry['_target_']} is not a class.")
    if hasattr(target, "extra"):
        require(target.extra)
    accepted = inspect.signature(target).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    for name in entry:
        if name not in (*accepted, *RESERVED_KEYS) and not takes_any:
            known = [*accepted, *RESERVED_KEYS]
            raise InputError(f"{key}.{name} is not a setting{suggest(str(name), known)}.")
    return build(key, entry)
