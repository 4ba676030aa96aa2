"""Composing conf/ with Hydra, inside `dvc exp run` and outside it."""

import sys
from contextlib import chdir
from pathlib import Path
from typing import cast

import hydra
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from tarazu.errors import InputError
from tarazu.files import write_text
from tarazu.study import paths
from tarazu.study.config import edits
from tarazu.study.config.data_files import refuse_files_bound_for_git
from tarazu.study.params import (
    VERSION_KEY,
    Params,
    check_version,
    params_of,
    read_params,
    settings_of,
)


def extend_hydra(study: Path) -> None:
    """Give conf/ the two things that Hydra lacks: `${study_version:}` and `/every_classifier`.

    The resolver is the one call that sees an experiment's settings before DVC writes them.
    """

    def before_experiment(version: int = 1, *, _root_: DictConfig) -> int:
        try:
            with chdir(study):
                check_version(version)
                settings = settings_from(_root_)
                refuse_files_bound_for_git(settings, staged_too=True)
                edits.admit_experiment(read_params(), compose_conf(), settings)
                params = params_of(settings)
        except InputError as error:
            # DVC would report any ordinary exception as its own "unexpected error".
            sys.exit(f"ERROR: {error}")
        with open_dict(_root_):
            for key, value in params.items():
                if key != VERSION_KEY and value != settings.get(key):
                    _root_[key] = value
        return version

    for name in (VERSION_KEY, "stamp"):  # an unnumbered study calls the second
        OmegaConf.register_new_resolver(name, before_experiment, replace=True)
    names = sorted(file.stem for file in (study / paths.CONF / "classifiers").glob("*.yaml"))
    # The file's name overrules its `@package` line, so that a copy cannot merge into its source.
    defaults = [f"/classifiers/{name}@classifiers.{name}" for name in names]
    ConfigStore.instance().store("every_classifier", {"defaults": defaults}, package="_global_")


def compose_conf(*overrides: str) -> Params:
    """The settings that the current folder's conf/ gives, under Hydra's `overrides`."""
    return settings_from(compose_config(overrides))


def params_text(settings: Params, config: DictConfig | None = None) -> str:
    """`settings` as the very text that `dvc exp run` would write to params.yaml.

    The keys take the order of the composed conf/. Pass that as `config` to save composing it again.
    """
    params = params_of(settings)
    in_order = {key: params[key] for key in config or compose_config(()) if key in params}
    return OmegaConf.to_yaml(in_order | params)


def write_params(settings: Params, config: DictConfig | None = None) -> None:
    """Write conf/'s `settings` to params.yaml."""
    write_text(paths.PARAMS, params_text(settings, config))
    edits.note_composed(settings)


def reset_params() -> None:
    """Write params.yaml afresh from conf/."""
    config = compose_config(())
    write_params(settings_from(config), config)


def compose_config(overrides: tuple[str, ...]) -> DictConfig:
    """conf/ under `overrides`, with each `${...}` still to be resolved."""
    extend_hydra(Path.cwd())
    try:
        with hydra.initialize_config_dir(str(paths.CONF.resolve()), version_base=None):
            config = hydra.compose("config", list(overrides))
    except UnicodeDecodeError as error:
        start = error.object[:40].decode(errors="replace")
        raise InputError(f"conf/: save the file that starts {start!r} as UTF-8.") from error
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        cause = str(error).partition("\nConfig search path")[0].strip()
        raise InputError(f"conf/ cannot be composed: {cause}") from error
    if "_stamp" in config.keys():  # noqa: SIM118 (`in config` would resolve it)
        check_version(1)
    return config


def settings_from(config: DictConfig) -> Params:
    """What a composed `config` resolves to."""
    keys = [str(key) for key in config if key != VERSION_KEY]
    try:
        values = OmegaConf.to_container(OmegaConf.masked_copy(config, keys), resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"conf/ cannot be composed: {error}") from error
    return settings_of(params_of(cast(Params, values)))
