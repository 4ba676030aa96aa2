"""Composing conf/ with Hydra, inside `dvc exp run` and outside it."""

import sys
from contextlib import chdir
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from tarazu.errors import InputError, some_of
from tarazu.files import write_text
from tarazu.study import paths
from tarazu.study.config.data_files import refuse_files_bound_for_git
from tarazu.study.config.stamp import differing_keys, edited_by_hand, make_stamp, section
from tarazu.study.params import STAMP, Params, read_params

MAX_KEYS_NAMED = 6


def extend_hydra(study: Path) -> None:
    """Give conf/ the two things that Hydra lacks: `${stamp:}` and `/every_classifier`."""

    def stamp(_root_: DictConfig) -> DictConfig:
        try:
            with chdir(study):
                return OmegaConf.create(_stamp_experiment(_settings(_root_)))
        except InputError as error:
            # DVC would report any ordinary exception as its own "unexpected error".
            sys.exit(f"ERROR: {error}")

    OmegaConf.register_new_resolver("stamp", stamp, replace=True)
    names = sorted(file.stem for file in (study / paths.CONF / "classifiers").glob("*.yaml"))
    # The file's name overrules its `@package` line, so that a copy cannot merge into its source.
    defaults = [f"/classifiers/{name}@classifiers.{name}" for name in names]
    ConfigStore.instance().store("every_classifier", {"defaults": defaults}, package="_global_")


def compose_conf(*overrides: str) -> Params:
    """The settings that conf/ gives, unstamped."""
    extend_hydra(Path.cwd())
    try:
        with hydra.initialize_config_dir(str(paths.CONF.resolve()), version_base=None):
            return _settings(hydra.compose("config", list(overrides)))
    except UnicodeDecodeError as error:
        start = error.object[:40].decode(errors="replace")
        raise InputError(f"conf/: save the file that starts {start!r} as UTF-8.") from error
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        cause = str(error).partition("\nConfig search path")[0].strip()
        raise InputError(f"conf/ cannot be composed: {cause}") from error


def write_params(settings: Params, stamp: dict[str, Any]) -> None:
    """Write the very bytes that `dvc exp run` would."""
    write_text(paths.PARAMS, OmegaConf.to_yaml(settings | {STAMP: stamp}))


def reset_params() -> None:
    settings = compose_conf()
    write_params(settings, make_stamp(settings, overridden=False))


def announce_corpus(before: Params, after: Params) -> None:
    """Each experiment forgets the last one's `-S`, which would swap the model unnoticed."""
    old, new = (section(params, "corpus").get("path") for params in (before, after))
    if old and old != new:
        print(f"The corpus changes from {old} to {new}, and the models with it.", file=sys.stderr)


def _settings(config: DictConfig) -> Params:
    unstamped = OmegaConf.masked_copy(config, [str(key) for key in config if key != STAMP])
    return cast(Params, OmegaConf.to_container(unstamped, resolve=True))


def _stamp_experiment(settings: Params) -> dict[str, Any]:
    """Stamp what `dvc exp run` is about to write over params.yaml, unless harm would follow."""
    current, plain = read_params(), compose_conf()
    lost = differing_keys(current, plain)
    if edited_by_hand(current) and lost and differing_keys(current, settings):
        raise InputError(
            f"params.yaml was edited by hand, and `dvc exp run` would overwrite it. It differs from"
            f" conf/ in {some_of(lost, MAX_KEYS_NAMED)}. Move the edit into conf/, run it with"
            " `dvc repro`, or drop it with `tarazu compose`."
        )
    refuse_files_bound_for_git(settings, staged_too=True)
    announce_corpus(current, settings)
    return make_stamp(settings, overridden=bool(differing_keys(settings, plain)))
