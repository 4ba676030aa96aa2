"""The files of a new study: the repository's own, with the pipeline tied to the installed code."""

import io
import shutil
import tomllib
from pathlib import Path

from ruamel.yaml import YAML

from tarazu.installed import installed_source
from tarazu.study import paths

_HERE = Path(__file__).parent


def copy_template(folder: Path) -> None:
    for name, source in _template_files():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    pipeline = folder / "dvc.yaml"
    pipeline.write_bytes(_on_installed_version(pipeline.read_bytes()))
    (folder / "requirements.txt").write_text(f"tarazu @ {installed_source()}\n", encoding="utf-8")


def _template_files() -> list[tuple[Path, Path]]:
    """A wheel holds them under `shared`. A checkout has them where pyproject.toml lists them."""
    if (root := _HERE / "shared").is_dir():
        entries = [root]
    else:
        root = _HERE.parents[2]
        build = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"][
            "build"
        ]
        entries = [root / name for name in build["targets"]["wheel"]["force-include"]]
    shared = [file for entry in entries for file in (entry, *entry.rglob("*")) if file.is_file()]
    return [
        *((file.relative_to(root), file) for file in shared if "__pycache__" not in file.parts),
        *((Path(file.name), file) for file in (_HERE / "own").iterdir()),
    ]


def _on_installed_version(pipeline: bytes) -> bytes:
    """Swap each stage's source files for one that the `version` stage keeps up to date."""
    yaml, marker = YAML(), paths.INSTALLED_VERSION.as_posix()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 100
    document = yaml.load(pipeline)
    for entry in document["stages"].values():
        stage = entry.get("do", entry)
        stage["deps"] = [
            marker,
            *(dep for dep in stage["deps"] if not dep.startswith("src/tarazu")),
        ]
    version = {"cmd": "python src/run.py version", "always_changed": True, "outs": [marker]}
    document["stages"].insert(0, "version", version)
    yaml.dump(document, rewritten := io.BytesIO())
    return rewritten.getvalue()
