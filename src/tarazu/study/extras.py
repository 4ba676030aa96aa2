"""`python -m tarazu.study.extras` prints the optional packages that params.yaml needs, for pip."""

import sys
from importlib.metadata import requires
from pkgutil import resolve_name

from tarazu.errors import InputError
from tarazu.study.code import targets_in
from tarazu.study.params import Params, read_params, section


def needed_packages(settings: Params) -> list[str]:
    """The requirements of each extra that a `_target_` or the `compute` group calls for."""
    ours = (name for name in targets_in(settings) if name.startswith("tarazu."))
    extras = {getattr(resolve_name(name), "extra", None) for name in ours}
    if section(settings, "compute").get("address"):
        extras.add("dask")
    listed = (line.replace('"', "'").partition("; extra == ") for line in requires("tarazu") or [])
    return sorted({package for package, _, extra in listed if extra.strip("'") in extras})


if __name__ == "__main__":
    try:
        print(*needed_packages(read_params()))
    except (InputError, ImportError, AttributeError) as error:  # or a misspelt `_target_`
        sys.exit(f"ERROR: {error}")
