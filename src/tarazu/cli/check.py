"""`tarazu check`"""

from contextlib import chdir
from typing import Annotated

import typer

from tarazu.errors import some_of
from tarazu.study.paths import study_root


def check(
    rerun: Annotated[
        bool,
        typer.Option(
            "--rerun", help="Also run every stage in a scratch copy, and compare metrics."
        ),
    ] = False,
) -> None:
    """Exit with status 1 if dvc.lock and the reports are stale. It changes no file."""
    from tarazu.review.rerun import rerun_pipeline
    from tarazu.review.status import Pipeline, conf_behind_params, open_repo
    from tarazu.study.libraries import changes_since_run

    with chdir(study_root()):
        behind = conf_behind_params()
        with open_repo() as repo:
            pipeline = Pipeline(repo)
            stale = [
                f"{why} ({some_of(stages)})" for why, stages in pipeline.stale_stages().items()
            ]
            lost = pipeline.lost_in_a_clone()
            if behind:
                print(
                    f"conf/ is behind params.yaml in {some_of(behind, 6)}, so the next experiment"
                    " would undo that. Keep those values with `tarazu promote workspace`, or drop"
                    " them with `tarazu compose`."
                )
            if lost:
                print("A clone would find the reports stale:", *lost, sep="\n  ")
            _fail_on(stale, "dvc repro")
            if behind or lost:
                raise typer.Exit(1)
            if outdated := pipeline.outdated_outputs():
                print(f"Warning: {some_of(outdated)} differ from dvc.lock. Run `dvc checkout`.")
            if libraries := changes_since_run():
                print(
                    f"Warning: libraries have changed since the reports were made:"
                    f" {some_of(libraries, 6)}. To renew them with these, run"
                    " `dvc repro --force config`, then `dvc repro`."
                )
            print("dvc.lock and the reports are up to date.", flush=True)
            if not rerun:
                return
            result = rerun_pipeline(pipeline)
    if result.skipped:
        print(
            f"Warning: {some_of(result.skipped)} did not rerun, for want of"
            f" {some_of(result.absent)}. `dvc pull` fetches data that DVC tracks."
        )
    _fail_on(result.moved, "dvc repro --force")
    print("The rerun gave the same metrics, within tolerance.")


def _fail_on(problems: list[str], remedy: str) -> None:
    if problems:
        print("The reports are stale:", *problems, sep="\n  ")
        print(f"Run `{remedy}`, then commit dvc.lock, params.yaml and reports/.")
        raise typer.Exit(1)
