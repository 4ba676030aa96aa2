"""Which tarazu is installed. A study from `tarazu init` depends on that in place of sources."""

import hashlib
from importlib.metadata import version
from pathlib import Path


def installed_version() -> str:
    # Two commits installed from git can share a version number.
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted(package.rglob("*")):
        if file.suffix in (".py", ".html", ".css"):
            digest.update(file.read_bytes())
    return f"tarazu {version('tarazu')} {digest.hexdigest()[:16]}\n"
