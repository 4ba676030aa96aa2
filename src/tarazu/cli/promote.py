"""`tarazu promote`."""

from contextlib import chdir
from typing import Annotated

from typer import Argument

from tarazu.errors import shortened, some_of
from tarazu.study.paths import study_root


def promote(
    experiment: Annotated[str, Argument(help="A DVC experiment, a git revision, or `workspace`.")],
) -> None:
    """Write a run's changed settings into conf/, keeping its comments."""
    from tarazu.review.promote import promote
    from tarazu.review.revisions import resolve
    from tarazu.study.editing.outline import flow

    with chdir(root := study_root()):
        done = promote(resolve(root, experiment))
    for key, values in done.settings.items():
        before, after = (shortened(flow(value), 60) for value in values)
        print(f"{'.'.join(key)}: {before} -> {after}")
    if done.files:
        print(f"Wrote {', '.join(done.files)} and params.yaml. Run `dvc repro`, then commit.")
    else:
        print(f"conf/ already has the settings that {experiment} changed.")
    if done.other_settings:
        print(f"conf/ still differs from that run in {some_of(done.other_settings, 6)}.")
    if done.other_files:
        print(f"That run also changed {some_of(done.other_files, 6)}, which stay as they are here.")
