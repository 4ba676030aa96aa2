"""Checks for the settings that Hydra reads from conf/features."""


def check_at_least(settings: object, **minimums: int) -> None:
    """Raise ValueError unless each named attribute is a whole number, at least its minimum."""
    for name, minimum in minimums.items():
        value = getattr(settings, name)
        if type(value) is not int or value < minimum:
            raise ValueError(f"{name} must be a whole number, at least {minimum}, not {value!r}")
