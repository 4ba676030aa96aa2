"""The settings of each trial, and which model they belong to. The current folder is the study's."""

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from tarazu.errors import InputError, some_of
from tarazu.review.tuning.space import Point, Space, parse_override
from tarazu.study import paths
from tarazu.study.config.checks import check_settings
from tarazu.study.config.compose import compose_conf, compose_config, settings_from
from tarazu.study.config.edits import differing_keys
from tarazu.study.config.lock import locked_stages
from tarazu.study.config.schema import check_schema, suggest
from tarazu.study.params import Params, is_ensemble

_SVM_GROUPS, _NEWS_GROUPS = ("svc", "platt"), ("classifiers", "calibration")
# These choose a classifier's code and its features, which are the same in every trial.
_STRUCTURAL = ("_target_", "_input_")
_USE_THE_QUEUE = (
    "Give it one value here, or sweep it with `dvc exp run --queue -S ...` and `tarazu rank`."
)


class TrialSettings:
    """What `dvc exp run` would compose for each point of a space.

    Attributes:
        base: The settings under the fixed overrides alone.
        classifier: The news classifier that is searched, or None for the svm study.
        corners: The settings at each of the space's corners.
    """

    def __init__(self, space: Space, classifier: str | None) -> None:
        self.space, self.base = space, compose_conf(*space.fixed)
        check_schema(self.base)
        self.classifier = _subject(space, self.base, classifier)
        self._configs: dict[Point, DictConfig] = {}
        self.corners = [settings_from(self._config(point)) for point in space.corners]
        for corner in self.corners:
            _refuse_other_changes(self.base, corner)

    def check(self) -> None:
        """Refuse a fault that no searched value could mend, such as a misspelt key."""
        faults, locked = [], locked_stages()
        for corner in self.corners:
            try:
                return check_settings(corner, locked)
            except InputError as error:
                faults.append(str(error))
        if faults[0] == faults[1]:
            raise InputError(faults[0])
        return None

    def at(self, point: Point) -> Params:
        """The checked settings of one trial. Of the classifiers they hold only the searched one."""
        config = self._config(point)

        def resolved(node: DictConfig) -> object:
            return OmegaConf.to_container(node, resolve=True)

        try:
            if name := self.classifier:
                own = {
                    "classifiers": {name: resolved(config["classifiers"][name])},
                    "calibration": resolved(config["calibration"]),
                }
            else:
                own = {group: resolved(config[group]) for group in _SVM_GROUPS}
        except OmegaConfBaseException as error:
            raise InputError(str(error)) from error
        check_schema(settings := self.base | own)
        return settings

    def _config(self, point: Point) -> DictConfig:
        """Composing takes longer than many a fit, so plain values go into an earlier result."""
        plain, composed = {}, []
        for axis, line in zip(self.space.axes, point, strict=True):
            value = parse_override(line).value()
            if isinstance(value, dict | list) or (paths.CONF / axis.name).is_dir():
                composed.append(line)
            else:
                plain[axis.name] = value
        if (key := tuple(composed)) not in self._configs:
            config = compose_config((*self.space.fixed, *point))
            _refuse_other_changes(self.base, settings_from(config))
            self._configs[key] = config
        for name, value in plain.items():
            OmegaConf.update(self._configs[key], name, value, merge=False)
        return self._configs[key]


def _subject(space: Space, base: Params, named: str | None) -> str | None:
    """The one news classifier that the axes and `--classifier` name, or None for the svm study."""
    owners: set[str | None] = {named} if named else set()
    calibrates = False
    for axis in space.axes:
        match axis.name.split("."):
            case [group, *_] if group in _SVM_GROUPS:
                owners.add(None)
            case ["calibration", *_]:
                calibrates = True
            case ["classifiers", member, *inner] if inner and inner[-1] not in _STRUCTURAL:
                owners.add(member)
            case _:
                raise InputError(
                    f"{axis.name} cannot be searched: every trial reads the same cached features"
                    " and rows with the same code, so only svc.*, platt.*, calibration and the"
                    f" arguments in classifiers.NAME.* can vary. {_USE_THE_QUEUE}"
                )
    if not owners:
        raise InputError("Say whose calibration to search, with --classifier NAME.")
    if len(owners) > 1 or (calibrates and None in owners):
        names = sorted(owner or "the svm study" for owner in owners)
        names += ["the news study's calibration"] * (len(owners) == 1)
        raise InputError(f"A search tunes one model, but this one sets {' and '.join(names)}.")
    (name,), known = owners, list(base["classifiers"])
    if name and name not in known:
        raise InputError(
            f"There is no classifier {name}{suggest(name, known)}. The sweep holds"
            f" {some_of(known, 12)}."
        )
    if name and is_ensemble(base["classifiers"][name]):
        raise InputError(
            f"{name} needs no search: each run fits its weights on the validation rows. Search one"
            " of its members, and the best trial's experiment pools that with the others."
        )
    return name


def _refuse_other_changes(base: Params, trial: Params) -> None:
    """A `${...}` in conf/, or a group's option, can carry a searched value to other settings."""
    groups, keys = (*_SVM_GROUPS, *_NEWS_GROUPS), differing_keys(base, trial)
    if others := [k for k in keys if k.partition(".")[0] not in groups or k.endswith(_STRUCTURAL)]:
        raise InputError(
            f"The searched settings also change {some_of(others)}, which every trial must share."
            f" {_USE_THE_QUEUE}"
        )
