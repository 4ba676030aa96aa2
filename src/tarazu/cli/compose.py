"""`tarazu compose`."""

from contextlib import chdir

from tarazu.study.root import study_root


def compose() -> None:
    """Write params.yaml afresh from conf/, dropping hand edits and the last experiment's -S."""
    from tarazu.config.compose import reset_params

    with chdir(study_root()):
        reset_params()
    print("params.yaml now matches conf/.")
