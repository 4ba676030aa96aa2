"""Running one stage of dvc.yaml."""

import gc
import sys
from importlib import import_module

from tarazu.errors import InputError
from tarazu.memory import share_one_heap
from tarazu.parallel import computing_on
from tarazu.study.params import read_params


def module_of(stage: str) -> str:
    """A name with a dot is a module of the study's own. Any other is one of our stages."""
    return stage if "." in stage else f"tarazu.study.stages.{stage}"


def run_stage(name: str, *keys: str) -> None:
    """Call the stage's `run(params, *keys)`. In a `foreach`, `keys` holds the member's key."""
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage
    share_one_heap()
    try:
        params = read_params()
        try:
            stage = import_module(module_of(name))
        except ModuleNotFoundError as error:
            if not f"{module_of(name)}.".startswith(f"{error.name}."):
                raise
            raise InputError(
                f"There is no stage {name}. Name your own as PACKAGE.MODULE, under src/."
            ) from error
        # Until `config` has run, params.yaml may be out of date or wrong.
        with computing_on(None if name == "config" else params["compute"].get("address")):
            stage.run(params, *keys)
    except InputError as error:
        sys.exit(f"ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    if "torch" not in sys.modules:  # its extensions would report their objects as leaks
        gc.freeze()  # the last collection would walk every library's objects
