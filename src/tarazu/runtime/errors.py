"""The one error that users are meant to read."""


class InputError(ValueError):
    """A fault in a user's file or settings. Commands print its message, with no traceback."""
