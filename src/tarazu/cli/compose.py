"""`tarazu compose`."""

from contextlib import chdir

from tarazu.study.paths import study_root


def compose() -> None:
    """Write params.yaml afresh from conf/, dropping hand edits and the last experiment's -S."""
    from tarazu.study.config.compose import reset_params

    with chdir(study_root()):
        reset_params()
    print("params.yaml now matches conf/.")
