"""The files of a new study, and a record of what they were in each version.

`python -m tarazu.study.template` records the present version, for `tarazu upgrade` to merge from.
"""

import hashlib
import tomllib
from pathlib import Path

from tarazu.files import read_json, write_json
from tarazu.study import paths
from tarazu.study.editing.drafts import Files, decode
from tarazu.study.editing.outline import outline
from tarazu.study.params import STUDY_VERSION

_HERE = Path(__file__).parent
_LONGEST_RECORDED = 50_000  # characters. Of the sample corpus, a hash will do
_VERSION_STAGE = f"""\
stages:
  # Notes what is installed, so that `config` runs again after an update of tarazu or a library.
  version:
    cmd: python src/run.py version
    always_changed: true
    outs: [{paths.INSTALLED_VERSION.as_posix()}]
"""


def template() -> Files:
    """What `tarazu init` copies: the repository's own files, tied to the installed code."""
    files = {name.as_posix(): decode(file.read_bytes(), file) for name, file in _sources()}
    pipeline = outline(files[name := str(paths.PIPELINE)], name)
    stages = pipeline.children["stages"]
    # The `version` stage sees what is really installed, which the lock files only ask for.
    deps = [dep for dep in stages.value["config"]["deps"] if Path(dep) not in paths.REQUIREMENTS]
    stages.set(("config", "deps"), [*deps, paths.INSTALLED_VERSION.as_posix()])
    stages.children = outline(_VERSION_STAGE, name).children["stages"].children | stages.children
    return dict(sorted((files | {name: str(pipeline)}).items()))


def recorded(version: int) -> Files:
    """The template of that version, with each text as `as_recorded` gives it."""
    return read_json(_record_of(version))


def as_recorded(text: str) -> str:
    """`text`, or its hash if it is long."""
    return text if len(text) <= _LONGEST_RECORDED else hashlib.sha256(text.encode()).hexdigest()


def _record_of(version: int) -> Path:
    return _HERE / "released" / f"{version}.json"


def _sources() -> list[tuple[Path, Path]]:
    """A wheel holds them under `shared`. A checkout has them where pyproject.toml lists them."""
    if (root := _HERE / "shared").is_dir():
        entries = [root]
    else:
        root = _HERE.parents[2]
        hatch = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]
        entries = [root / name for name in hatch["build"]["targets"]["wheel"]["force-include"]]
    shared = [file for entry in entries for file in (entry, *entry.rglob("*")) if file.is_file()]
    return [
        *((file.relative_to(root), file) for file in shared if "__pycache__" not in file.parts),
        *((Path(file.name), file) for file in (_HERE / "own").iterdir()),
    ]


if __name__ == "__main__":
    texts = {name: as_recorded(text) for name, text in template().items()}
    write_json(_record_of(STUDY_VERSION), texts)
