"""`tarazu upgrade`."""

from contextlib import chdir

import typer

from tarazu.study.paths import study_root


def upgrade() -> None:
    """Bring a study from `tarazu init` up to the installed tarazu, keeping your edits."""
    from tarazu.study.params import STUDY_VERSION
    from tarazu.study.upgrade import upgrade_study

    with chdir(study_root()):
        done = upgrade_study()
    if done.version < STUDY_VERSION:
        print(f"Upgraded the study from version {done.version} to {STUDY_VERSION}.")
    else:
        print(f"The study is already at version {STUDY_VERSION}.")
    sections = {
        "Worth knowing:": done.notes,
        "Conflicts, in which your side was kept:": done.conflicts,
        "The study will not run until you put these right:": done.faults,
    }
    for heading, lines in sections.items():
        if lines:
            print(heading, *lines, sep="\n  ")
    if done.faults:
        raise typer.Exit(1)
    if done.files:
        print("`git diff` shows what changed. Run `dvc repro`, then `git add --all` and commit.")
