"""`tarazu evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tarazu.cli.models import TextOption, flag, open_model, winner
from tarazu.errors import InputError


def evaluate(
    file: Annotated[Path, Argument(help="Labelled articles or rows: a file or a folder.")],
    model: Annotated[
        list[Path] | None,
        Option(help="A model file. By default, the winner. Give two, the old first, to compare."),
    ] = None,
    text: TextOption = None,
    label: Annotated[str | None, Option(help="The column of labels.")] = None,
    label_level: Annotated[
        int | None, Option(help="The level of a path that is the class: 1 is first, -1 last.")
    ] = None,
    date: Annotated[str | None, Option(help="The column of dates, or false for none.")] = None,
    accuracy: Annotated[
        list[float] | None, Option(help="Check this promise of predict's. Repeat it for several.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score a saved model on a labelled file, leaving out the rows that it was trained on."""
    from tarazu.corpus.labelled_file import LabelledFile
    from tarazu.model.labelling import labeller_of
    from tarazu.model.model import Model
    from tarazu.review.layout import print_blocks, print_json
    from tarazu.review.scoring.scores import USUAL_ACCURACIES, score_file
    from tarazu.review.scoring.views import score_blocks

    paths = model or [winner()]
    if len(paths) > 2:
        raise InputError("Give --model once, or twice to compare two models.")
    if not all(0 < asked < 1 for asked in accuracy or ()):
        raise InputError("--accuracy must be above 0 and below 1, like 0.95.")
    models = list(map(open_model, paths))
    usual: list[str] = []
    for trained in models:
        labeller_of(trained, text=text, option=flag)  # refuses --text for a table
        usual += trained.usual_columns if isinstance(trained, Model) else trained.column_names
        usual += filter(None, [trained.scheme.column])
    dates = False if date and date.lower() == "false" else date
    labelled = LabelledFile(file, usual, text, label, label_level, dates)
    scores = score_file(labelled, models, accuracy or USUAL_ACCURACIES)
    if as_json:
        print_json(scores)
    else:
        print_blocks(list(score_blocks(scores, str(file), list(map(str, paths)))))
