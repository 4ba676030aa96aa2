"""Public corpora, downloaded once and checked against a pinned checksum."""

import os
from pathlib import Path

import pooch

from tarazu.errors import InputError


def download(file: str, url: str, sha256: str) -> Path:
    """Return `file` in the download folder, which TARAZU_DATA names, fetching it if need be."""
    folder = Path(os.environ.get("TARAZU_DATA") or pooch.os_cache("tarazu")).expanduser()
    path = folder.absolute() / file
    if path.is_file():
        # pooch would download over it, and it may be somebody's only copy of their edits.
        if pooch.file_hash(str(path)) != sha256:
            raise InputError(
                f"{path} differs from the pinned file (SHA-256 {sha256}). Move it away to download"
                " it again, or read it as it is with corpus=file."
            )
        return path
    try:
        pooch.retrieve(url, f"sha256:{sha256}", fname=path.name, path=path.parent)
    except OSError as error:
        raise InputError(
            f"{url} could not be downloaded ({type(error).__name__}). Save it as {path}, or set"
            f" TARAZU_DATA to the full path of a folder that holds {file}."
        ) from error
    except ValueError as error:
        raise InputError(f"{url} is not the pinned file (SHA-256 {sha256}).") from error
    return path
