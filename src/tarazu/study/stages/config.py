"""Reconcile params.yaml with conf/, and stop a run that could not finish."""

from tarazu.errors import InputError
from tarazu.files import write_text
from tarazu.study import paths
from tarazu.study.config.checks import check_settings
from tarazu.study.config.lock import locked_stages, remove_orphans
from tarazu.study.config.reconcile import expanded_by_dvc, reconcile
from tarazu.study.params import Params, read_params


def run(params: Params) -> None:
    settings, locked = reconcile(params), locked_stages()
    check_settings(settings, locked)
    if expanded_by_dvc(read_params()) != expanded_by_dvc(params):
        raise InputError(
            "params.yaml is now up to date, but the edit changes which stages run or which files"
            " they read, and DVC settles that at its start. Run the same command again."
        )
    remove_orphans(locked, settings)
    write_text(paths.CONFIG_CHECKED, "Both studies depend on this file, so `config` runs first.\n")
