"""Running one stage as a short-lived process."""

import gc
import os
import sys
from importlib import import_module

from tarazu.runtime.errors import InputError
from tarazu.runtime.parallel import computing_on
from tarazu.study.params import read_params


def run_stage(name: str, *keys: str) -> None:
    # Collecting garbage during imports, and tearing modules down on exit, would take a quarter
    # of a small stage's time. Every output is closed by the time a stage returns.
    gc.set_threshold(1_000_000)
    try:
        stage = import_module(f"tarazu.stages.{name}")
        params = read_params()
        with computing_on(params.get("compute", {}).get("address") if name != "config" else None):
            stage.run(params, *keys)
    except InputError as error:
        sys.exit(f"ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
