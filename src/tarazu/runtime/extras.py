"""The optional libraries, and what to tell a user who lacks them."""

import json
from importlib.util import find_spec
from typing import Any

from tarazu.runtime.errors import InputError

# The modules that each extra in pyproject.toml brings.
EXTRAS = {
    "vectors": ("gensim",),
    "networks": ("gensim", "torch"),
    "encoder": ("sentence_transformers",),
    "dask": ("distributed",),
}


def require(extra: str) -> None:
    """Raise InputError, with the install command, unless `extra` is installed. Imports nothing."""
    missing = [module for module in EXTRAS[extra] if find_spec(module) is None]
    if missing:
        raise InputError(
            f"The optional extra '{extra}' is not installed ({' and '.join(missing)} not found)."
            f" Install it with: {install_command(extra)}"
        )


def install_command(extra: str) -> str:
    origin = _origin()
    if not origin or origin.get("dir_info", {}).get("editable"):
        return "make extras"
    return f'pip install "tarazu[{extra}] @ {installed_source()}"'


def installed_source() -> str:
    """Where this copy came from, as pip spells it. tarazu is not on PyPI, so a name will not do."""
    origin = _origin()
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return origin.get("url", "the address of tarazu's repository")


def _origin() -> dict[str, Any]:
    """What the installer recorded (PEP 610)."""
    from importlib.metadata import distributions

    records = (found.read_text("direct_url.json") for found in distributions(name="tarazu"))
    return json.loads(next(records, None) or "{}")
