"""The versions of the libraries that a study's results rest on, by their import names."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version

from tarazu.study import paths
from tarazu.study.params import parse_yaml

type Versions = Mapping[str, str]

# Of the libraries that our own code imports, those that can change a result. A new DVC, Hydra or
# progress bar trains nothing again.
CORE = {
    *("numpy", "scipy", "sklearn", "hazm", "pandas", "pyarrow", "matplotlib", "jinja2"),
    *("chardet", "jdatetime", "python_calamine"),
}
# These count only for a stage whose settings name a neural model, so that installing an extra
# leaves every other stage as it was.
NEURAL = {"torch", "gensim", "sentence_transformers", "transformers"}
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def installed_versions(libraries: set[str]) -> Versions:
    """The version of each of `libraries` that is installed."""
    return {name: found for name in sorted(libraries) if (found := _version(name))}


def recorded_versions() -> Versions:
    """The versions with which `config` last ran in the current folder's study."""
    content = paths.LIBRARIES.read_bytes() if paths.LIBRARIES.exists() else b""
    return parse_yaml(content, str(paths.LIBRARIES))


def version_changes(before: Versions, after: Versions) -> list[str]:
    """Such as "numpy 2.3.1 → 2.4.0", for each library that both have."""
    return [f"{n} {before[n]} → {after[n]}" for n in before if after.get(n, before[n]) != before[n]]


def changes_since_run() -> list[str]:
    """`version_changes` from the study's last run to what is installed now."""
    recorded = recorded_versions()
    return version_changes(recorded, installed_versions(set(recorded)))


@cache
def _version(library: str) -> str | None:
    """Without a local part such as `+cpu`, which differs from one machine to the next."""
    with suppress(PackageNotFoundError):
        return version(_DISTRIBUTIONS.get(library, library)).partition("+")[0]
    # Only now, since this reads every installed package's list of files.
    names = sorted(_distributions_by_import().get(library, ()))
    return " ".join(version(name).partition("+")[0] for name in names) or None


_distributions_by_import = cache(packages_distributions)
