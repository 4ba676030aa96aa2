"""Which tarazu is installed, and where it came from."""

import hashlib
import json
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tarazu.errors import InputError


def installed_version() -> str:
    """A hash of the installed source, the same for a wheel and a checkout of one commit."""
    package, digest = Path(__file__).parent, hashlib.sha256()
    for name in sorted(file.relative_to(package).as_posix() for file in package.rglob("*")):
        # Only a wheel has study/shared, the files that `tarazu init` copies.
        if name.endswith((".py", ".html", ".css", ".txt")) and not name.startswith("study/shared/"):
            digest.update(name.encode() + (package / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"tarazu {digest.hexdigest()[:16]}\n"


def install_command(extra: str) -> str:
    """The command that adds `extra` to this installation."""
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
    "tune": ("optuna", "filelock"),
    "serve": ("fastapi", "uvicorn"),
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
