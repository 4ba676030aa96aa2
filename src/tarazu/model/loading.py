"""Opening a model file of either study."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from tarazu import storage
from tarazu.errors import InputError
from tarazu.model.model import Model
from tarazu.svm.model import TableModel


def load(
    path: str | os.PathLike[str], cleaning: Sequence[Callable[[str], str]] = ()
) -> Model | TableModel:
    """Open a model file. It holds arrays and JSON, and nothing in it is run.

    `cleaning` holds the functions of a model that was trained with steps of your own.
    """
    model = storage.load(Path(path), object)
    if not isinstance(model, Model | TableModel):
        raise InputError(f"{path}: a tarazu file, but not a model.")
    return model.with_cleaning(cleaning) if cleaning and isinstance(model, Model) else model
