"""The optional libraries, and what to tell a user who lacks them."""

from importlib.util import find_spec

from tarazu.runtime.errors import InputError

# The modules that each extra in pyproject.toml brings.
EXTRAS = {
    "vectors": ("gensim",),
    "networks": ("gensim", "torch"),
    "encoder": ("sentence_transformers",),
    "dask": ("distributed",),
}


def require(extra: str) -> None:
    """Raise InputError, with the install command, unless `extra` is installed. Imports nothing."""
    missing = [module for module in EXTRAS[extra] if find_spec(module) is None]
    if missing:
        from tarazu.runtime.installed import install_command

        raise InputError(
            f"The optional extra '{extra}' is not installed ({' and '.join(missing)} not found)."
            f" Install it with: {install_command(extra)}"
        )
