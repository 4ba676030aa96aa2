"""Keep params.yaml in step with conf/, stop a run that could not finish, and hash the code."""

import os
from pathlib import Path
from typing import Any

from tarazu.errors import InputError
from tarazu.files import write_json, write_text
from tarazu.study import paths
from tarazu.study.code import Sources, fingerprints, stage_sources
from tarazu.study.config import edits
from tarazu.study.config.checks import check_settings
from tarazu.study.config.compose import compose_config, settings_from, write_params
from tarazu.study.config.lock import locked_stages, remove_orphans
from tarazu.study.libraries import installed_versions
from tarazu.study.nested import leaves
from tarazu.study.params import Params, params_of, parse_yaml, section

# What dvc.yaml takes from params.yaml through `${...}`, once, before any stage runs.
_EXPANDED = (".path", "_file", ".corrections", "._input_", ".source", ".folder")


def run(params: Params) -> None:
    config = compose_config(())
    composed, locked = settings_from(config), locked_stages()
    in_experiment = "DVC_EXP_BASELINE_REV" in os.environ  # DVC has just composed params.yaml
    settings = params if in_experiment else edits.settings_to_run(params, composed)
    check_settings(settings, locked)
    as_read = parse_yaml(paths.PARAMS.read_bytes(), str(paths.PARAMS))
    if settings is not params:
        write_params(settings, config)
        if _expanded(as_read) != _expanded(params_of(settings)):
            raise InputError(
                "params.yaml is now up to date, but the edit changes which stages run or which"
                " files they read, and DVC settles that at its start. Run the same command again."
            )
    remove_orphans(locked, params_of(settings))
    stages = stage_sources(settings)
    _refuse_unwatched_code(stages)
    versions = installed_versions(set().union(*(each.libraries for each in stages.values())))
    _write_fingerprints(fingerprints(stages, versions))
    write_json(paths.LIBRARIES, versions)
    write_text(paths.COMPOSED, edits.digest(composed))
    edits.forget_composed()


def _expanded(params: Params) -> list[tuple[str, Any]]:
    groups = ("table", "corpus", "preprocess", "classifiers", "ensembles", "features", "encoders")
    ours = {group: section(params, group) for group in groups}
    return sorted((key, value) for key, value in leaves(ours) if key.endswith(_EXPANDED))


def _refuse_unwatched_code(stages: dict[str, Sources]) -> None:
    """DVC would not start this stage after an edit to such code, and results would stay stale."""
    files = set().union(*(each.own_files for each in stages.values()))
    outside = sorted(f.resolve() for f in files if not f.is_relative_to(paths.SOURCE.resolve()))
    if not outside:
        return
    pipeline = parse_yaml(paths.PIPELINE.read_bytes(), str(paths.PIPELINE))
    watched = [Path(dep).resolve() for dep in pipeline["stages"]["config"]["deps"]]
    for file in outside:
        if not any(map(file.is_relative_to, watched)):
            raise InputError(
                f"A stage imports {os.path.relpath(file)}, and DVC would not notice an edit to it."
                " Move it under src/, or add it or its folder to the deps of `config` in dvc.yaml."
            )


def _write_fingerprints(files: dict[str, str]) -> None:
    for name, content in files.items():
        write_text(paths.CODE / name, content)
    for file in paths.CODE.iterdir():
        if file.name not in files:
            file.unlink()
