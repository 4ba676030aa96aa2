"""Which tarazu is installed, and where it came from."""

import hashlib
import json
from importlib.metadata import distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tarazu.errors import InputError


def installed_version() -> str:
    """What a study from `tarazu init` depends on, in place of source files."""
    # Two commits installed from git can share a version number.
    package, digest = Path(__file__).parent, hashlib.sha256()
    for file in sorted(package.rglob("*")):
        if file.suffix in (".py", ".html", ".css"):
            digest.update(file.read_bytes())
    return f"tarazu {version('tarazu')} {digest.hexdigest()[:16]}\n"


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
    records = (found.read_text("direct_url.json") for found in distributions(name="tarazu"))
    return json.loads(next(records, None) or "{}")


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
