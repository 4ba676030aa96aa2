"""Editing conf/ as its owner would, until it composes to given settings."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import PurePosixPath
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.types import RunMode

from tarazu.errors import InputError, some_of
from tarazu.study import paths
from tarazu.study.config.compose import extend_hydra
from tarazu.study.editing.drafts import CONFIG, Files, in_draft, settings_in
from tarazu.study.editing.outline import Entry, outline
from tarazu.study.nested import ABSENT, Key, changes, leaves, value_at
from tarazu.study.params import Params, section

_SWEEP_HEADER = "# @package _global_\n# The classifiers of a promoted run.\ndefaults:\n"


@dataclass(frozen=True)
class Conf:
    """The text of conf/. Each edit returns a new one."""

    files: Files

    @cached_property
    def settings(self) -> Params:
        return settings_in(self.files)

    @cached_property
    def packages(self) -> list[tuple[str, Key]]:
        """Each file that Hydra merges, in its order, with the key under which it lands."""
        with in_draft(self.files):
            extend_hydra(paths.CONF.resolve().parent)
            with hydra.initialize_config_dir(str(paths.CONF.resolve()), version_base=None):
                loader = GlobalHydra.instance().config_loader()
                defaults = loader.compute_defaults_list("config", [], RunMode.RUN).defaults
        found = ((_file(str(used.config_path)), used.package or "") for used in defaults)
        return [
            (name, tuple(filter(None, package.split("."))))
            for name, package in found
            if name in self.files
        ]

    @property
    def choices(self) -> dict[str, str]:
        """The option that config.yaml chooses in each group."""
        listed = self.outline(CONFIG).children.get("defaults", Entry()).children
        return {group: entry.value for group, entry in listed.items() if entry.head != "-"}

    def options(self, group: str) -> list[str]:
        files = map(PurePosixPath, self.files)
        return [file.stem for file in files if file.parent == paths.CONF / group]

    def outline(self, name: str) -> Entry:
        return outline(self.files[name], name)

    def edited(self, name: str, key: Key, value: Any) -> "Conf":
        """With `key` of that file set to `value`, or removed if that is ABSENT."""
        document = self.outline(name)
        document.remove(key) if value is ABSENT else document.set(key, value)
        return Conf(self.files | {name: str(document)})

    def choosing(self, group: str, option: str) -> "Conf":
        return self.edited(CONFIG, ("defaults", group), option)


def write_settings(conf: Conf, wanted: Params) -> Conf:
    """`conf`, edited so that it composes to `wanted`. Raise InputError if no edit is found."""
    for group in conf.choices:
        conf = _nearest_option(conf, group, wanted)
    conf = _with_classifiers(conf, section(wanted, "classifiers"))
    # A value written as `${...}` may come right by itself, once what it refers to has changed.
    for spare_references in (True, False):
        packages = conf.packages if changes(conf.settings, wanted) else []
        for key, value in changes(conf.settings, wanted).items():
            conf = _with_setting(conf, packages, key, value, spare_references)
    if left := [".".join(key) for key in changes(conf.settings, wanted)]:
        raise InputError(
            f"No edit to conf/ was found that gives the run's {some_of(left)}, so nothing was"
            " changed. Edit conf/ by hand."
        )
    return conf


def _nearest_option(conf: Conf, group: str, wanted: Params) -> Conf:
    """Choose the option that leaves the fewest settings to write."""
    key, options = "classifiers" if group == "sweep" else group, conf.options(group)
    changed = changes(conf.settings.get(key), wanted.get(key))
    if not changed or (group == "sweep" and all(len(inner) > 1 for inner in changed)):
        return conf
    candidates = {conf.choices[group]: conf}
    for option in options:
        try:
            if (candidate := conf.choosing(group, option)).settings:
                candidates.setdefault(option, candidate)
        except InputError:  # it lists a classifier that this study has deleted, say
            continue

    def cost(option: str) -> tuple[bool, int]:
        settings = candidates[option].settings
        have, want = dict(leaves(settings)), dict(leaves(wanted))
        # A named corpus keeps its path, and `file` is for any other.
        misnamed = option != "file" and have.get(f"{key}.path") != want.get(f"{key}.path")
        return misnamed, sum(have.get(k, ABSENT) != want.get(k, ABSENT) for k in have | want)

    return candidates[min(candidates, key=cost)]


def _with_classifiers(conf: Conf, wanted: Params) -> Conf:
    """Give each new classifier a file. A new sweep leaves others out, and their files stay."""
    folder = (paths.CONF / "classifiers").as_posix()
    if section(conf.settings, "classifiers").keys() == wanted.keys():
        return conf
    files = {PurePosixPath(name).stem: name for name in conf.files if name.startswith(f"{folder}/")}
    files |= {key[1]: name for name, key in conf.packages if name in files.values() and key[1:]}
    for name in sorted(wanted.keys() - files.keys()):
        files[name] = f"{folder}/{name}.yaml"
        document = Entry(above=f"# @package classifiers.{name}\n")
        for setting, value in wanted[name].items():
            document.set((setting,), value)
        conf = Conf(conf.files | {files[name]: str(document)})
    if section(conf.settings, "classifiers").keys() == wanted.keys() or "sweep" not in conf.choices:
        return conf
    members = (
        f"  - /{files[name].removeprefix('conf/').removesuffix('.yaml')}@classifiers.{name}\n"
        for name in wanted
    )
    names = ("promoted" if number == 1 else f"promoted_{number}" for number in count(1))
    option = next(name for name in names if name not in conf.options("sweep"))
    sweep = {_file(f"sweep/{option}"): _SWEEP_HEADER + "".join(members)}
    return Conf(conf.files | sweep).choosing("sweep", option)


def _with_setting(
    conf: Conf, packages: list[tuple[str, Key]], key: Key, value: Any, spare_references: bool
) -> Conf:
    """Write one setting in its group's own file, unless a later file would overrule that."""
    above = [(name, key[len(at) :]) for name, at in packages if key[: len(at)] == at != key]
    written = {place: value_at(conf.outline(place[0]).value, place[1]) for place in above}
    defining = [place for place in above if written[place] is not ABSENT]
    if value is ABSENT:
        for name, inner in defining:
            conf = conf.edited(name, inner, ABSENT)
        return conf
    if spare_references and defining and "${" in str(written[defining[-1]]):
        return conf
    nearest = min(reversed(above), key=lambda place: len(place[1]))
    return conf.edited(*max([nearest, *defining], key=above.index), value)


def _file(config_path: str) -> str:
    return f"{paths.CONF.as_posix()}/{config_path.removesuffix('.yaml')}.yaml"
