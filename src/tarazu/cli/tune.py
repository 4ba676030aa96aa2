"""`tarazu tune`."""

import re
from typing import Annotated

from typer import Exit, Option

from tarazu.errors import InputError
from tarazu.study.paths import study_root

MAX_TRIALS = 10_000


def tune(
    overrides: Annotated[
        list[str],
        Option(
            "--set-param",
            "-S",
            metavar="KEY=RANGE",
            help="In Hydra's syntax: interval(0,1), tag(log,interval(0.1,1000)),"
            " int(interval(1,9)), range(0,10,2) or a,b,c. A plain value holds for every trial.",
        ),
    ],
    trials: Annotated[int, Option(min=1, max=MAX_TRIALS, help="How many settings to try.")] = 50,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Ours or your own. By default, selection.metric.")
    ] = None,
    classifier: Annotated[
        str | None, Option(metavar="NAME", help="Whose calibration is searched, if no -S says.")
    ] = None,
    seed: Annotated[
        int | None,
        Option(min=0, max=2**32 - 1, help="Chooses the trials, not the rows. By default, `seed`."),
    ] = None,
    name: Annotated[str | None, Option("--name", "-n", help="The experiment's name.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print every trial as JSON.")] = False,
) -> None:
    """Search one model's settings on the validation rows, and make the best an experiment."""
    from tarazu.installed import require

    require("tune")
    from tarazu.review.tuning.scratch import Request, start

    if name is not None and not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise InputError(f"--name {name!r}: use up to 100 letters, digits, _ and -.")
    request = Request(str(study_root()), overrides, trials, metric, classifier, seed, name, as_json)
    raise Exit(start(request))
