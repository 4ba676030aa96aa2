"""`_stamp` in params.yaml: where its values came from, and which files they make stages read."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tarazu.study import paths
from tarazu.study.params import STAMP, Params, settings_of
from tarazu.study.targets import DEFAULT_INPUT

KERNEL_MACHINES = ("sklearn.svm.SVC", "sklearn.svm.NuSVC")


def make_stamp(settings: Params, overridden: bool) -> dict[str, Any]:
    return {
        "conf": hash_conf(),
        "values": _hash(settings),
        "overridden": overridden,
        "reads": files_read(settings),
    }


def hash_conf() -> str:
    files = paths.CONF.rglob("*.yaml")
    return _hash({file.as_posix(): file.read_bytes().hex() for file in files})


def edited_by_hand(params: Params) -> bool:
    return bool(params) and params.get(STAMP, {}).get("values") != _hash(settings_of(params))


def differing_keys(first: Params, second: Params) -> list[str]:
    one, other = dict(_leaves(settings_of(first))), dict(_leaves(settings_of(second)))
    return sorted(key for key in one | other if one.get(key) != other.get(key))


def files_read(settings: Params) -> dict[str, Any]:
    """The dependencies that settings choose, for dvc.yaml, which has no defaults or conditions.

    Where there is nothing to read, the marker of the `config` stage stands in.
    """
    nothing, features = paths.CONFIG_CHECKED.as_posix(), section(settings, "features")
    sources = {name: section(features, name).get("source") or nothing for name in features}
    encoders = [name for name in sources if sources[name] == paths.CORPUS.as_posix()]
    return {
        "table": section(settings, "table").get("path") or nothing,
        "stop_words": section(settings, "preprocess").get("stop_words_file") or nothing,
        "encoders": encoders,
        "features": sources | {name: paths.embeddings(name).as_posix() for name in encoders},
        "sweep": sorted(map(str, section(settings, "classifiers"))),
        "classifiers": {
            name: _classifier_reads(section(settings["classifiers"], name), nothing)
            for name in section(settings, "classifiers")
        },
    }


def _classifier_reads(classifier: Params, nothing: str) -> dict[str, str]:
    """Its features, and the code under src/ that it runs beyond what every classifier does."""
    target = str(classifier.get("_target_"))
    # Our own decision function scores these.
    modules = ("tarazu.svm" if target in KERNEL_MACHINES else target).split(".")
    package = Path("src", *modules[: 2 if modules[0] == "tarazu" else 1])
    found = [place for place in (package, Path(f"{package}.py")) if modules[0] and place.exists()]
    features = paths.features(str(classifier.get("_input_", DEFAULT_INPUT)))
    return {"features": features.as_posix(), "code": found[0].as_posix() if found else nothing}


def section(settings: Params, key: str) -> Params:
    """Settings are stamped before they are checked, so a section may be anything."""
    return settings[key] if isinstance(settings.get(key), dict) else {}


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(inner, f"{key}.{name}" if key else str(name))
    else:
        yield key, repr(value)


def _hash(value: Any) -> str:
    # The letter keeps YAML from reading a digest such as 12e345678901 as a number.
    return "h" + hashlib.sha256(json.dumps(sorted(_leaves(value))).encode()).hexdigest()[:12]
