"""Running one stage as a short-lived process."""

import atexit
import os
import sys
import threading
from importlib import import_module

from tarazu.runtime.fork_server import hand_over
from tarazu.runtime.startup import start_quickly


def run_stage(*arguments: str) -> None:
    """`arguments` are the stage's name and, in a `foreach`, its key."""
    succeeded = threading.Event()
    atexit.register(_skip_teardown, succeeded)  # registered first, so it runs last
    start_quickly()
    try:
        _run_here(*hand_over(arguments, preload="tarazu.study.preload"))
    except KeyboardInterrupt:
        sys.exit(130)
    succeeded.set()


def _skip_teardown(succeeded: threading.Event) -> None:
    """Every output is closed, and tearing the modules down is slow."""
    if succeeded.is_set():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


def _run_here(name: str, *keys: str) -> None:
    from tarazu.runtime.errors import InputError
    from tarazu.runtime.parallel import computing_on
    from tarazu.study.params import read_params

    try:
        stage = import_module(f"tarazu.stages.{name}")
        params = read_params()
        # Until `config` has run, params.yaml may be out of date or wrong.
        with computing_on(None if name == "config" else params["compute"].get("address")):
            stage.run(params, *keys)
    except InputError as error:
        sys.exit(f"ERROR: {error}")
