"""Running one stage of dvc.yaml."""

import sys
from importlib import import_module

from tarazu.errors import InputError
from tarazu.parallel import computing_on
from tarazu.study.params import read_params


def run_stage(name: str, *keys: str) -> None:
    """Call the stage's `run(params, *keys)`. In a `foreach`, `keys` holds the member's key."""
    try:
        stage = import_module(f"tarazu.study.stages.{name}")
        params = read_params()
        # Until `config` has run, params.yaml may be out of date or wrong.
        with computing_on(None if name == "config" else params["compute"].get("address")):
            stage.run(params, *keys)
    except InputError as error:
        sys.exit(f"ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
