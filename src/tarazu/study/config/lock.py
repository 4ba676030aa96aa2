"""What the `config` stage reads from dvc.lock, and what it clears out of it."""

import io
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML

from tarazu.files import write_text
from tarazu.study import paths
from tarazu.study.params import Params, parse_yaml, settings_of

type Stages = dict[str, Any]


def locked_stages() -> Stages:
    """dvc.lock's entry for each stage."""
    return _stages_in(paths.LOCK.read_bytes() if paths.LOCK.exists() else b"")


@lru_cache(maxsize=1)  # `config` asks several times, and the file is long
def _stages_in(text: bytes) -> Stages:
    return parse_yaml(text, str(paths.LOCK)).get("stages", {})


def has_run(locked: Stages, name: str, entry: Params) -> bool:
    """Whether the classifier was last trained with these very settings."""
    params = locked.get(f"classify@{name}", {}).get("params", {}).get(str(paths.PARAMS), {})
    ran = {"classifiers": {name: params.get(f"classifiers.{name}")}}
    return settings_of(ran)["classifiers"][name] == entry


def remove_orphans(locked: Stages, params: Params) -> None:
    """DVC keeps the entry of a stage that has dropped out of a `foreach`."""
    members = {"classify": "classifiers", "pool": "ensembles"}
    members |= {"features": "features", "embed": "encoders"}
    orphans = [
        f"{family}@{name}"
        for family, _, name in (stage.partition("@") for stage in locked)
        if family in members and name not in params[members[family]]
    ]
    if orphans:
        yaml = YAML()  # slower than `parse_yaml`, but it keeps DVC's layout
        lock = yaml.load(paths.LOCK)
        for stage in orphans:
            del lock["stages"][stage]
        yaml.dump(lock, text := io.StringIO())
        write_text(paths.LOCK, text.getvalue())
