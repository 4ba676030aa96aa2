"""Record which tarazu is installed. In a study from `tarazu init`, stages depend on this."""

import hashlib
from importlib.metadata import version
from pathlib import Path

from tarazu.runtime.files import write_text
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    # Two commits installed from git can share a version number.
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted(package.rglob("*")):
        if file.suffix in (".py", ".html", ".css"):
            digest.update(file.read_bytes())
    write_text(paths.INSTALLED_VERSION, f"tarazu {version('tarazu')} {digest.hexdigest()[:16]}\n")
