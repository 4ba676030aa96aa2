"""`tarazu check`"""

from typing import Annotated

import typer

from tarazu.errors import some_of


def check(
    rerun: Annotated[
        bool,
        typer.Option(
            "--rerun", help="Also run every stage in a scratch copy, and compare metrics."
        ),
    ] = False,
) -> None:
    """Exit with status 1 if dvc.lock and the reports are stale. It changes no file."""
    from tarazu.review.revisions import Workspace
    from tarazu.review.staleness import stale_stages
    from tarazu.study.paths import study_root

    workspace = Workspace(study_root())
    stale = stale_stages(workspace)
    _fail_on([f"{reason} ({some_of(stages)})" for reason, stages in stale.items()], "dvc repro")
    print("dvc.lock and the reports are up to date.", flush=True)
    if rerun:
        from tarazu.review.rerun import rerun_pipeline

        result = rerun_pipeline(workspace)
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
