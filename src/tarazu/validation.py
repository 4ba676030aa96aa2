"""Checks of an object's settings. Each error opens with the setting's name."""

import math
from numbers import Integral, Real

from tarazu.errors import InputError


def check_whole(name: str, value: object, at_least: int = 1) -> None:
    """Refuse anything but an integer of `at_least` or more."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < at_least:
        raise InputError(f"{name} must be a whole number, {at_least} or more, not {value!r}.")


def check_counts(settings: object, *names: str) -> None:
    """Refuse unless each named attribute of `settings` is an integer of 1 or more."""
    for name in names:
        check_whole(name, getattr(settings, name))


def check_number(
    name: str, value: object, at_least: float | None = None, below: float = math.inf
) -> None:
    """Refuse anything but a number in [`at_least`, `below`). By default it must be above 0."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (number < below and (number > 0 if at_least is None else number >= at_least)):
        low = " above 0" if at_least is None else f", {at_least:g} or more"
        high = f" and below {below:g}" if below < math.inf else ""
        raise InputError(f"{name} must be a number{low}{high}, not {value!r}.")


def check_choice(name: str, value: object, *choices: object) -> None:
    """Refuse anything but one of `choices`."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise InputError(f"{name} must be {' or '.join(map(str, choices))}, not {value!r}.")


def check_seed(random_state: object) -> None:
    """Refuse anything but None or an integer of 0 or more."""
    if random_state is not None:
        check_whole("random_state", random_state, at_least=0)
