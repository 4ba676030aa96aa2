"""Reading, changing and comparing nested dicts of settings."""

from collections.abc import Iterator
from typing import Any

type Key = tuple[str, ...]


class _Absent:
    def __repr__(self) -> str:
        return "unset"


ABSENT: Any = _Absent()


def value_at(values: Any, key: Key | str) -> Any:
    """What nested dicts hold at `key`, which may be dotted, or ABSENT."""
    for name in key.split(".") if isinstance(key, str) else key:
        values = values.get(name, ABSENT) if isinstance(values, dict) else ABSENT
    return values


def with_value(values: Any, key: Key, value: Any) -> Any:
    """A copy of nested dicts that has `value` at `key`, or lacks `key` if `value` is ABSENT."""
    if not key:
        return value
    if value is ABSENT and value_at(values, key) is ABSENT:
        return values
    values = values if isinstance(values, dict) else {}
    copy = values | {key[0]: with_value(values.get(key[0]), key[1:], value)}
    return {name: inner for name, inner in copy.items() if inner is not ABSENT}


def same(first: Any, second: Any) -> bool:
    """Equality that tells 1 from 1.0, as an estimator's `max_features` does."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    return repr(first) == repr(second)


def changes(before: Any, after: Any, key: Key = ()) -> dict[Key, Any]:
    """The new value, or ABSENT, at each key that differs. A section that is new is one key."""
    both = isinstance(before, dict) and isinstance(after, dict)
    if not (both and all(isinstance(name, str) for name in before | after)):
        return {} if same(before, after) else {key: after}
    found: dict[Key, Any] = {}
    for name in before | after:
        found |= changes(before.get(name, ABSENT), after.get(name, ABSENT), (*key, name))
    return found


def differences(before: Any, after: Any) -> dict[str, tuple[Any, Any]]:
    """Both values at each dotted key that differs. An absent key, None and `{}` are alike."""
    found = {}
    for key, value in changes(before, after).items():
        old, new = (None if side is ABSENT else side for side in (value_at(before, key), value))
        if old not in (None, {}) or new not in (None, {}):
            found[".".join(key)] = old, new
    return found


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key below `value`, with what it holds."""
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from leaves(inner, f"{key}.{name}" if key else str(name))
    else:
        yield key, value
