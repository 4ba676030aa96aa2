"""Keeping dvc.lock free of stages that have dropped out of the sweep."""

import io

from ruamel.yaml import YAML

from tarazu.config.stamp import files_read
from tarazu.runtime.files import write_text
from tarazu.study import paths
from tarazu.study.params import Params, parse_yaml


def remove_orphans(settings: Params) -> None:
    if not paths.LOCK.exists():
        return
    reads = files_read(settings)
    members = {
        "classify": reads["classifiers"],
        "features": reads["features"],
        "embed": reads["encoders"],
    }
    locked = parse_yaml(paths.LOCK.read_bytes(), str(paths.LOCK)).get("stages", {})
    orphans = [
        f"{family}@{name}"
        for family, _, name in (stage.partition("@") for stage in locked)
        if family in members and name not in members[family]
    ]
    if orphans:
        yaml = YAML()  # slower than the parser above, but it keeps DVC's layout
        lock = yaml.load(paths.LOCK)
        for stage in orphans:
            del lock["stages"][stage]
        yaml.dump(lock, text := io.StringIO())
        write_text(paths.LOCK, text.getvalue())
