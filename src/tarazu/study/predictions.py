"""A study's per-row predictions: a CSV file for git, and what it has no room for, for DVC's cache.

The second file maps the hash of the first to every probability. It is empty unless that was cut.
"""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from tarazu import storage
from tarazu.evaluation.predictions import Predictions, as_stored
from tarazu.study import paths


def save_predictions(run: Predictions, path: Path) -> None:
    """Write `run` to `path` and to `paths.uncut(path)`."""
    is_cut = run.write(path).kept
    whole = {sha256(path.read_bytes()).hexdigest(): as_stored(run.probabilities)} if is_cut else {}
    storage.save(paths.uncut(path), whole)


def load_predictions(path: Path) -> Predictions:
    """What `save_predictions` wrote, with every class's own probability."""
    content = path.read_bytes()
    return restored(Predictions.parse(content, str(path)), content, paths.uncut(path))


def restored(run: Predictions, content: bytes, uncut: Path) -> Predictions:
    """`run`, parsed from `content`, made whole if the file `uncut` exists and belongs to it."""
    if not (run.kept and uncut.is_file()):
        return run
    whole = storage.load(uncut, dict).get(sha256(content).hexdigest())
    return run if whole is None else replace(run, probabilities=whole, kept=None)
