"""Making a study's folder, all of it or none."""

import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import Any

from tarazu.errors import InputError
from tarazu.installed import installed_source
from tarazu.study.config.compose import reset_params
from tarazu.study.editing.conf import Conf
from tarazu.study.editing.drafts import read_conf, write_all
from tarazu.study.template import template

FIRST_COMMIT = ("git", "commit", "--quiet", "-m", "Start the study")


def create_study(folder: Path, corpus: Path | None, columns: dict[str, Any]) -> bool:
    """Make a study of `corpus`, read with the settings in `columns`, or else of the sample.

    Return whether the first commit, which `dvc exp run` needs, could be made.
    """
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something. Name a new or empty folder.")
    if not shutil.which("git"):
        raise InputError("A study is a git repository, and git is not installed.")
    if corpus:
        if folder.resolve().is_relative_to(corpus.resolve()):
            raise InputError(f"{folder} is inside the corpus. Make the study somewhere else.")
        _try_reading(corpus, columns)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made ({error.strerror}).") from error
    try:
        return _fill(folder, corpus and corpus.absolute(), columns)
    except BaseException:
        for made in folder.iterdir() if existed else [folder]:
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        raise


def _try_reading(corpus: Path, columns: dict[str, Any]) -> None:
    from tarazu.corpus.account import account_of
    from tarazu.corpus.read import read_articles

    read = read_articles(corpus, **columns, setting=lambda key: f"--{key.replace('_', '-')}")
    print(account_of(len(read.rows), read.columns, read.skipped), file=sys.stderr)


def _fill(folder: Path, corpus: Path | None, columns: dict[str, Any]) -> bool:
    with chdir(folder):
        write_all(template() | {"requirements.txt": f"tarazu @ {installed_source()}\n"})
        _run("git", "init", "--quiet")
        reset_params()  # DVC cannot read dvc.yaml without it
        if corpus:
            _adopt(corpus, columns)
            reset_params()
        _run("git", "add", "--all")
        return subprocess.run(FIRST_COMMIT, capture_output=True).returncode == 0


def _adopt(corpus: Path, columns: dict[str, Any]) -> None:
    # Its own folder keeps any name clear of the sample's, which git does not ignore.
    copy = Path("data/raw/corpus") / corpus.resolve().name
    copy.parent.mkdir()
    if corpus.is_dir():
        shutil.copytree(corpus, copy, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(corpus, copy)
    _run(sys.executable, "-m", "dvc", "add", copy.as_posix())
    conf = Conf(read_conf()).choosing("corpus", "file")
    for key, value in {"path": copy.as_posix(), **columns}.items():
        if value is not None:
            conf = conf.edited("conf/corpus/file.yaml", (key,), value)
    write_all(conf.files)


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
