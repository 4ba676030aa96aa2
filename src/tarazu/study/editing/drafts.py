"""Trying changes to a study's files in a scratch folder, then making all of them or none."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

from tarazu.errors import InputError
from tarazu.files import replacing
from tarazu.study import paths
from tarazu.study.config.compose import compose_conf
from tarazu.study.params import Params

# Each file's text, by its path from the study's folder.
type Files = dict[str, str]

CONFIG = (paths.CONF / "config.yaml").as_posix()


def decode(content: bytes, name: object) -> str:
    """A file's text, with the line ends that git commits."""
    try:
        return content.decode().replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8. Save it as UTF-8.") from error


def read_conf() -> Files:
    """The files in the current folder's conf/."""
    files = sorted(paths.CONF.rglob("*.yaml"))
    return {file.as_posix(): decode(file.read_bytes(), file) for file in files}


@contextmanager
def in_draft(files: Files) -> Iterator[None]:
    """Work in a scratch folder that holds `files`."""
    with tempfile.TemporaryDirectory(prefix="tarazu-") as folder, chdir(folder):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())
        yield


def settings_in(conf: Files) -> Params:
    """What those files of conf/ compose to, even those of version 1."""
    with in_draft(conf | {CONFIG: re.sub(r"(?m)^_stamp:.*", "", conf.get(CONFIG, ""))}):
        return compose_conf()


def write_all(files: Mapping[str, str | None]) -> None:
    """Write each file, or delete it for None. None is touched until all are safely on disk.

    They then take their places in the order given.
    """
    with ExitStack() as pending:
        for name, text in reversed(list(files.items())):
            if text is None:
                pending.enter_context(_deleting(Path(name)))
            else:
                pending.enter_context(replacing(Path(name))).write_bytes(text.encode())


@contextmanager
def _deleting(file: Path) -> Iterator[None]:
    yield
    file.unlink(missing_ok=True)
