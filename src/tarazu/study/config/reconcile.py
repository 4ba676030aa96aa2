"""Keeping params.yaml in step with conf/, so that no edit to either is ignored or lost."""

from typing import Any

from tarazu.errors import InputError, some_of
from tarazu.study.config.compose import MAX_KEYS_NAMED, announce_corpus, compose_conf, write_params
from tarazu.study.config.stamp import (
    differing_keys,
    edited_by_hand,
    files_read,
    hash_conf,
    make_stamp,
)
from tarazu.study.params import STAMP, Params, settings_of


def reconcile(params: Params) -> Params:
    """Bring params.yaml, which holds `params`, up to date, and return the settings to run."""
    stamp, settings = params.get(STAMP, {}), settings_of(params)
    if stamp.get("conf") == hash_conf():
        if stamp.get("reads") != files_read(settings):
            write_params(settings, stamp | {"reads": files_read(settings)})
        return settings

    composed = compose_conf()
    clashes = differing_keys(settings, composed)
    if clashes and (edited_by_hand(params) or stamp.get("overridden")):
        how = "by hand" if edited_by_hand(params) else "by `dvc exp run -S`"
        raise InputError(
            f"conf/ was edited, and params.yaml was changed too, {how}. They differ in"
            f" {some_of(clashes, MAX_KEYS_NAMED)}. Put the values that you want into conf/, then"
            " run `tarazu compose`."
        )
    announce_corpus(settings, composed)
    write_params(composed, make_stamp(composed, overridden=False))
    return composed


def expanded_by_dvc(params: Params) -> Any:
    """What dvc.yaml takes from params.yaml through `${...}`, once, before any stage runs."""
    return params.get(STAMP, {}).get("reads"), params.get("corpus", {}).get("path")
