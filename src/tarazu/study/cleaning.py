"""The study's cleaning steps, from `preprocess.cleaning`."""

import sys
from contextlib import chdir, suppress
from hashlib import sha256
from inspect import isclass
from typing import TYPE_CHECKING

from tarazu.errors import InputError
from tarazu.study import paths
from tarazu.study.code import Code
from tarazu.study.params import Params, read_params
from tarazu.study.targets import build, find_target
from tarazu.text.cleaning import Cleaning, OwnStep, Replace
from tarazu.text.documents import FIELDS

if TYPE_CHECKING:
    from tarazu.model.model import Model


def cleaning_of(params: Params) -> Cleaning:
    """The fields that have a weight, cleaned by the study's steps and joined."""
    weights = params["bag_of_words"]["field_weights"]
    fields = tuple(field for field in FIELDS if weights[field])
    return Cleaning(fields, tuple(steps_of(params)), joined=True)


def steps_of(params: Params) -> list[Replace | OwnStep]:
    """Each entry names `Replace`, a function of a text, or a class whose instances are one."""
    steps: list[Replace | OwnStep] = []
    for place, entry in enumerate(params["preprocess"].get("cleaning", [])):
        key = f"preprocess.cleaning.{place}"
        step = build(key, entry | {"_partial_": not isclass(find_target(key, entry))})
        if not isinstance(step, Replace):
            if not callable(step):
                raise InputError(f"{key}: {entry['_target_']} is not a function of a text.")
            code = Code().sources([], entry).fingerprint()
            fingerprint = sha256(ascii((code, entry)).encode()).hexdigest()
            step = OwnStep(entry["_target_"], fingerprint, step)
        steps.append(step)
    return steps


def supply_steps(model: "Model") -> "Model":
    """`model` with the surrounding study's functions, if they are those it was trained with."""
    with suppress(InputError), chdir(paths.study_root()):
        sys.path.append(str(paths.SOURCE.resolve()))
        steps = [step for step in steps_of(read_params()) if isinstance(step, OwnStep)]
        if [step.fingerprint for step in steps] == [s.fingerprint for s in model.own_steps]:
            return model.with_cleaning([step.function for step in steps if step.function])
    raise InputError(
        f"This model needs the cleaning step {model.own_steps[0].name}, which a model file cannot"
        " hold. Run this in its study, and run `dvc repro` there if the step has changed."
    )
