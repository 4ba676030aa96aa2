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
    known_in_advance: Annotated[
        list[str] | None,
        Option(
            help="A text column that gives the label away, and that new articles will have too."
        ),
    ] = None,
    date: Annotated[str | None, Option(help="The date column, or false to read none.")] = None,
) -> None:
    """Make a complete study: a git and DVC repository, ready for `dvc repro`."""
    from tarazu.study.init import FIRST_COMMIT, create_study

    columns = {"text": text or None, "label": label, "label_level": label_level}
    columns["known_in_advance"] = known_in_advance or None
    columns["date"] = False if date == "false" else date
    if not corpus and (given := [key for key, value in columns.items() if value is not None]):
        raise InputError(f"--{given[0].replace('_', '-')} describes a corpus: add --corpus FILE.")
    committed = create_study(folder, corpus, columns)
    print(f"Made the study {folder}. Next:\n\n  cd {shlex.quote(str(folder))}")
    if not committed:
        print(f"  {shlex.join(FIRST_COMMIT)}   # once git knows your user.name and user.email")
    print("  dvc repro")
