"""What `predict`, `evaluate` and `serve` share: finding a model, opening it, and their options."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tarazu.errors import InputError
from tarazu.study import paths
from tarazu.study.paths import study_root

if TYPE_CHECKING:
    from tarazu.model.model import Model
    from tarazu.svm.model import TableModel

ModelOption = Annotated[Path | None, Option(help="A model file. By default, the winner.")]
TextOption = Annotated[list[str] | None, Option(help="A text column. Repeat it for several.")]
TopOption = Annotated[int, Option(min=0, help="List this many of the likeliest classes.")]
ExplainOption = Annotated[bool, Option("--explain", help="List the words that decided.")]
AccuracyOption = Annotated[
    float | None, Option(help="Label only what reaches this accuracy, and mark the rest.")
]


def winner() -> Path:
    """The model file of the study that the command runs in."""
    try:
        path = study_root() / paths.WINNER
    except InputError:
        raise InputError("Name a model with --model, or run this inside a study.") from None
    if not path.exists():
        raise InputError("This study has no model yet. Run `dvc repro`, or `dvc pull`.")
    return path


def open_model(path: Path) -> "Model | TableModel":
    """The model at `path`. Its own cleaning steps come from the study, never from its file."""
    from tarazu.model.loading import load
    from tarazu.model.model import Model

    model = load(path)
    if isinstance(model, Model) and model.own_steps:
        from tarazu.study.cleaning import supply_steps

        return supply_steps(model)
    return model


def flag(name: str) -> str:
    """An option as the command line spells it."""
    return f"--{name}"


def tell(message: str) -> None:
    """Print to standard error."""
    print(message, file=sys.stderr)
