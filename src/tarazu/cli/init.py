"""`tarazu init`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tarazu.errors import InputError


def init(
    folder: Annotated[Path, Argument(help="A new or empty folder.")],
    corpus: Annotated[Path | None, Option(help="Your articles. They are copied in.")] = None,
    text: Annotated[list[str] | None, Option(help="A text column. Repeat it for several.")] = None,
    label: Annotated[str | None, Option(help="The label column.")] = None,
    label_level: Annotated[int | None, Option(help="The label's level in a breadcrumb.")] = None,
) -> None:
    """Make a complete study: a git and DVC repository, ready for `dvc repro`."""
    from tarazu.study.init import FIRST_COMMIT, create_study

    columns = {"text": text or None, "label": label, "label_level": label_level}
    if not corpus and any(value is not None for value in columns.values()):
        raise InputError("--text, --label and --label-level describe a corpus: add --corpus FILE.")
    committed = create_study(folder, corpus, columns)
    print(f"Made the study {folder}. Next:\n\n  cd {shlex.quote(str(folder))}")
    if not committed:
        print(f"  {shlex.join(FIRST_COMMIT)}   # once git knows your user.name and user.email")
    print("  dvc repro")
