"""Telling an edit to conf/ from an edit to params.yaml, so that neither is ignored or lost.

The `config` stage writes a digest of what conf/ composes to, and so dvc.lock knows what that was at
the last run. Digests of what has been written to params.yaml since are noted in .dvc/tmp.
"""

import hashlib
import json
import sys

from tarazu.errors import InputError, some_of
from tarazu.files import read_json, write_json
from tarazu.study import paths
from tarazu.study.config.lock import locked_stages
from tarazu.study.nested import leaves
from tarazu.study.params import Params, section

_MAX_KEYS_NAMED = 6
_MAX_EXPERIMENTS_NOTED = 5000


def digest(settings: Params) -> str:
    """The same line of text for equal settings, in any order."""
    return (
        hashlib.sha256(json.dumps(sorted(_flattened(settings).items())).encode()).hexdigest() + "\n"
    )


def differing_keys(first: Params, second: Params) -> list[str]:
    """The dotted keys at which two sets of settings differ."""
    one, other = _flattened(first), _flattened(second)
    return sorted(key for key in one | other if one.get(key) != other.get(key))


def settings_to_run(current: Params, composed: Params) -> Params:
    """For `dvc repro`: params.yaml's `current` settings or conf/'s, whichever were edited."""
    clashes = differing_keys(current, composed)
    if not clashes:
        return current
    noted, locked = _notes().get("composed"), _locked_digest()
    # The note goes first: params.yaml may have been composed since the last run.
    if _md5(composed) == noted:
        return current
    if _md5(current) in (noted, locked):
        _announce_corpus(current, composed)
        return composed
    if _md5(composed) == locked:
        return current
    raise InputError(
        "conf/ was edited, and params.yaml was changed too, by hand or by an experiment. They"
        f" differ in {some_of(clashes, _MAX_KEYS_NAMED)}. Put the values that you want into conf/,"
        " then run `tarazu compose`."
    )


def admit_experiment(current: Params, composed: Params, wanted: Params) -> None:
    """Let `dvc exp run` write `wanted` over params.yaml, unless a hand edit would be lost."""
    notes, lost = _notes(), differing_keys(current, composed)
    if is_hand_edit(current, composed) and differing_keys(current, wanted):
        raise InputError(
            f"params.yaml differs from conf/ in {some_of(lost, _MAX_KEYS_NAMED)}, and `dvc exp run`"
            " would overwrite it. Keep those values with `tarazu promote workspace`, run them with"
            " `dvc repro`, or drop them with `tarazu compose`."
        )
    _announce_corpus(current, wanted)
    recent = [*notes.get("experiments", []), _md5(current), _md5(wanted)]
    write_json(paths.PARAMS_NOTES, notes | {"experiments": recent[-_MAX_EXPERIMENTS_NOTED:]})


def is_composed(current: Params) -> bool:
    """Whether params.yaml's `current` settings are what conf/ gave, before any later edit to it."""
    return _md5(current) in (_notes().get("composed"), _locked_digest())


def is_hand_edit(current: Params, composed: Params) -> bool:
    """Whether params.yaml's `current` settings came neither from conf/ nor from an experiment."""
    from_experiment = _md5(current) in _notes().get("experiments", [])
    return bool(differing_keys(current, composed)) and not (from_experiment or is_composed(current))


def note_composed(settings: Params) -> None:
    """Remember that params.yaml has just been written from conf/."""
    write_json(paths.PARAMS_NOTES, _notes() | {"composed": _md5(settings)})


def forget_composed() -> None:
    """Drop that note once `config` has run: dvc.lock has the same, and follows a git switch."""
    if "composed" in (notes := _notes()):
        del notes["composed"]
        write_json(paths.PARAMS_NOTES, notes)


def _announce_corpus(before: Params, after: Params) -> None:
    """Each experiment forgets the last one's `-S`, which would swap the model unnoticed."""
    old, new = (section(params, "corpus").get("path") for params in (before, after))
    if old and old != new:
        print(f"The corpus changes from {old} to {new}, and the models with it.", file=sys.stderr)


def _flattened(settings: Params) -> dict[str, str]:
    return {key: repr(value) for key, value in leaves(settings)}


def _md5(settings: Params) -> str:
    return hashlib.md5(digest(settings).encode()).hexdigest()


def _locked_digest() -> str | None:
    outs = locked_stages().get("config", {}).get("outs", [])
    return next((out.get("md5") for out in outs if out["path"] == paths.COMPOSED.as_posix()), None)


def _notes() -> Params:
    return read_json(paths.PARAMS_NOTES) if paths.PARAMS_NOTES.exists() else {}
