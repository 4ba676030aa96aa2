"""Public corpora, downloaded once and checked against a pinned checksum."""

import os
from pathlib import Path

import pooch
import requests
from urllib3 import Retry

from tarazu.errors import InputError

# Waits of 0, 2, 4 and 8 seconds, or what the server asks for, up to a minute.
RETRY = Retry(
    total=4,
    connect=1,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    retry_after_max=60,
    raise_on_status=False,
)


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
        pooch.retrieve(url, f"sha256:{sha256}", fname=path.name, path=path.parent, downloader=_get)
    except OSError as error:
        cause = error if isinstance(error, requests.HTTPError) else type(error).__name__
        raise InputError(
            f"{url} could not be downloaded ({cause}). Save it as {path}, or set"
            f" TARAZU_DATA to the full path of a folder that holds {file}."
        ) from error
    except ValueError as error:
        raise InputError(f"{url} is not the pinned file (SHA-256 {sha256}).") from error
    return path


def _get(url: str, path: str, _: object) -> None:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=RETRY))
        with session.get(url, stream=True, timeout=30) as response, Path(path).open("wb") as file:
            if not response.ok:
                raise requests.HTTPError(f"HTTP {response.status_code} {response.reason}")
            file.writelines(response.iter_content(1 << 20))
