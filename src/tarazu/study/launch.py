"""Running one stage as a short-lived process."""

import os
import sys
from importlib import import_module

from tarazu.runtime.errors import InputError
from tarazu.runtime.parallel import computing_on
from tarazu.runtime.startup import start_quickly
from tarazu.study.params import read_params


def run_stage(name: str, *keys: str) -> None:
    start_quickly()
    try:
        stage = import_module(f"tarazu.stages.{name}")
        params = read_params()
        # Until `config` has run, params.yaml may be out of date or wrong.
        with computing_on(None if name == "config" else params["compute"].get("address")):
            stage.run(params, *keys)
    except InputError as error:
        sys.exit(f"ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # every output is closed, and tearing the modules down is slow
