"""Bringing the study in the current folder up to the installed tarazu.

Each file is merged three ways: as `tarazu init` gave it, as its owner has it, and as it is given
now. A merge that is made twice gives the same, and config.yaml, which holds the version, is written
last. So an upgrade that was stopped is finished by the next.
"""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from tarazu.errors import InputError, naming, some_of
from tarazu.installed import installed_source
from tarazu.study import paths
from tarazu.study.config import edits
from tarazu.study.config.compose import params_text
from tarazu.study.config.schema import check_schema
from tarazu.study.editing.drafts import (
    CONFIG,
    Files,
    decode,
    in_draft,
    read_conf,
    settings_in,
    write_all,
)
from tarazu.study.editing.merge import merge_lines, merge_yaml, union_merge
from tarazu.study.editing.outline import flow, outline
from tarazu.study.nested import ABSENT, changes, leaves, value_at, with_value
from tarazu.study.params import (
    STUDY_VERSION,
    VERSION_KEY,
    Params,
    check_version,
    params_of,
    parse_yaml,
    section,
    settings_of,
)
from tarazu.study.template import as_recorded, recorded, template

_PIPELINE, _LOCK, _PARAMS = str(paths.PIPELINE), str(paths.LOCK), str(paths.PARAMS)
_REQUIREMENT = re.compile(r"(?m)^(tarazu(?:\[.*\])? *@ *)\S+")
# Version 1 kept its bookkeeping under this key, and in this file.
_STAMP, _MARKER = "_stamp", "data/config.checked"


@dataclass
class Upgrade:
    """What `tarazu upgrade` did, and what it left to the study's owner."""

    version: int  # the study's, before
    files: dict[str, str | None] = field(default_factory=dict)  # new texts; None deletes
    notes: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)  # in each, the owner's side was kept
    faults: list[str] = field(default_factory=list)  # what stops the upgraded study from running


def upgrade_study() -> Upgrade:
    """Merge, write and report. Nothing is written if the merged conf/ cannot be composed."""
    if (paths.SOURCE / "tarazu").is_dir():
        raise InputError("This is a clone of tarazu, which `git pull` brings up to date.")
    conf = read_conf()
    upgrade = Upgrade(_version(conf))
    base, new = recorded(upgrade.version), template()
    moved = [name for name in base | new if base.get(name) != as_recorded(new.get(name, ""))]
    merged = {name: _merged(name, base.get(name), new.get(name), upgrade) for name in moved}
    merged = {name: conf[name] for name in conf.keys() & base.keys()} | merged
    merged |= {name: _upgraded_option(name, conf[name], base, new) for name in conf.keys() - merged}
    if upgrade.version < STUDY_VERSION:  # even if its owner had edited that line
        config = outline(merged[CONFIG] or "", CONFIG)
        config.children.pop(_STAMP, None)
        config.children[VERSION_KEY] = outline(new[CONFIG], CONFIG).children[VERSION_KEY]
        merged[CONFIG] = str(config)
    new_conf = {n: text for n, text in merged.items() if text is not None and _is_conf(n)}
    with naming("Nothing was changed, because after the merge"):
        composed = settings_in(new_conf)
    pipeline = merged.get(_PIPELINE, _read(_PIPELINE)) or ""
    written: dict[str, str | None] = {_PARAMS: _params(conf, new_conf, composed, upgrade)}
    written |= _requirements(upgrade)
    written |= _leftovers(base[_PIPELINE], pipeline, upgrade) | merged | upgrade.files
    written[CONFIG] = written.pop(CONFIG)
    upgrade.files = {name: text for name, text in written.items() if text != _read(name)}
    try:
        check_schema(composed)
    except InputError as error:
        upgrade.faults.append(str(error))
    write_all(upgrade.files)
    return upgrade


def _version(conf: Files) -> int:
    config = parse_yaml(conf.get(CONFIG, "").encode(), CONFIG)
    if number := re.search(r"[1-9]\d*", str(config.get(VERSION_KEY))):
        check_version(max(int(number[0]), STUDY_VERSION))
        return int(number[0])
    if _STAMP in config or f"${{{_STAMP}" in (_read(_PIPELINE) or ""):
        return 1
    raise InputError(f"{CONFIG} has no {VERSION_KEY}, so this is no study from `tarazu init`.")


def _merged(name: str, base: str | None, new: str | None, upgrade: Upgrade) -> str | None:
    """The file's text after the upgrade, or None if there is to be no such file."""
    ours = _read(name)
    if ours == new or base == (ours and as_recorded(ours)):
        return new
    if ours is None:
        return ours
    if new is None:
        upgrade.conflicts.append(f"{name}: you changed it, and the new version no longer has it.")
        return ours
    if base is not None and (_is_conf(name) or name == _PIPELINE):
        text, conflicts = merge_yaml(base, ours, new, name)
        upgrade.conflicts += conflicts
        return text
    if name.endswith(("ignore", ".gitattributes")):
        return union_merge(base or "", ours, new)
    if base is not None and (lines := merge_lines(base, ours, new)) is not None:
        return lines
    upgrade.files[f"{name}.new"] = new
    upgrade.conflicts.append(f"{name}: yours and the new one, now in {name}.new, do not merge.")
    return ours


def _upgraded_option(name: str, text: str, base: Files, new: Files) -> str:
    """A user's file in one of our config groups gains and loses keys as the most similar did."""
    folder, document = PurePosixPath(name).parent, outline(text, name)
    siblings = {
        n: outline(base[n], n).value for n in base if n in new and PurePosixPath(n).parent == folder
    }
    if not siblings or folder.name in ("conf", "sweep") or "_target_" in document.value:
        return text

    def similarity(other: str) -> tuple[int, bool]:
        is_general = PurePosixPath(other).stem in ("file", "default")
        return -len(siblings[other].keys() ^ document.value.keys()), is_general

    nearest = max(siblings, key=similarity)
    old, now = siblings[nearest], outline(new[nearest], nearest).value
    for key, value in changes(old, now).items():
        ours, was = value_at(document.value, key), value_at(old, key)
        if value is ABSENT and ours == was:
            document.remove(key)
        elif was is ABSENT and ours is ABSENT and "defaults" not in document.value | now:
            document.set(key, value)
    return str(document)


def _params(conf: Files, new_conf: Files, composed: Params, upgrade: Upgrade) -> str:
    """params.yaml for the new conf/, with whatever a hand edit or an experiment had changed."""
    text = _read(_PARAMS) or ""
    params = parse_yaml(text.encode(), _PARAMS)
    if params.get(VERSION_KEY) == STUDY_VERSION:
        return text
    before, settings = settings_in(conf), composed
    for key, value in changes(before, composed).items():
        if ABSENT not in (was := value_at(before, key), value):
            upgrade.notes.append(f"{'.'.join(key)} is now {flow(value)}, and was {flow(was)}.")
    stamp = params.pop(_STAMP, {})
    untouched = stamp.get("values") == _stamp_hash(params) and not stamp.get("overridden")
    current = settings_of(params_of(params))
    if params and not untouched and not edits.is_composed(current):
        edited = changes(before, current)
        for key, value in edited.items():
            settings = with_value(settings, key, value)
        if edited:
            upgrade.notes.append(
                f"{_PARAMS} still differs from conf/ in {some_of([*map('.'.join, edited)], 6)}."
                " `tarazu promote workspace` keeps that for good, and `tarazu compose` drops it."
            )
    # Where conf/ was edited as well, `dvc repro` goes on asking which of the two is meant.
    as_stamped = _stamp_hash({name: Path(name).read_bytes().hex() for name in conf})
    if settings is composed or stamp.get("conf", as_stamped) == as_stamped:
        edits.note_composed(composed)
    with in_draft(new_conf):
        return params_text(settings)


def _stamp_hash(values: dict[str, Any]) -> str:
    """The hash that version 1 wrote into its stamp."""
    spelt = sorted((key, repr(value)) for key, value in leaves(values))
    return "h" + hashlib.sha256(json.dumps(spelt).encode()).hexdigest()[:12]


def _requirements(upgrade: Upgrade) -> Files:
    text, source = _read("requirements.txt") or "", installed_source()
    if not _REQUIREMENT.search(text) or ":" not in source:
        upgrade.notes.append("Make sure that requirements.txt names the tarazu now installed.")
        return {}
    if (updated := _REQUIREMENT.sub(lambda found: found[1] + source, text)) != text:
        upgrade.notes.append(f"requirements.txt now installs tarazu from {source}.")
    return {"requirements.txt": updated}


def _leftovers(base: str, merged: str, upgrade: Upgrade) -> dict[str, str | None]:
    """Clear away what only our old stages needed, and name what the owner's stages still need."""
    old, new = (section(outline(text, _PIPELINE).value, "stages") for text in (base, merged))
    made = [out for stage in new.values() for out in _listed(stage, "outs", "metrics", "plots")]
    gone = {out for stage in old.values() for out in _listed(stage, "outs", "metrics", "plots")}
    gone = {out for out in gone - {_MARKER} if not any(Path(out).is_relative_to(n) for n in made)}
    for name, stage in new.items():
        lacking = [dep for dep in _listed(stage, "deps") if dep in gone]
        for what in lacking + [_STAMP] * (_STAMP in str(stage)):
            upgrade.faults.append(f"{_PIPELINE}: {name} reads {what}, which no longer exists.")
    files: dict[str, str | None] = {} if _MARKER in merged else {_MARKER: None}
    if (dropped := old.keys() - new.keys()) and (text := _read(_LOCK)):
        lock = outline(text, _LOCK)
        for name in section(lock.value, "stages"):
            if name.partition("@")[0] in dropped:
                lock.remove(("stages", name))
        files[_LOCK] = str(lock)
    return files


def _listed(stage: Params, *kinds: str) -> list[str]:
    entries = (entry for kind in kinds for entry in stage.get("do", stage).get(kind) or [])
    return [next(iter(entry)) if isinstance(entry, dict) else entry for entry in entries]


def _is_conf(name: str) -> bool:
    return name.startswith(f"{paths.CONF}/") and name.endswith(".yaml")


def _read(name: str) -> str | None:
    return decode(Path(name).read_bytes(), name) if Path(name).is_file() else None
