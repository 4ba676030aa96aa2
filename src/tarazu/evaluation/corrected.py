"""Held-out rows judged by corrected labels.

These figures stand beside the real ones and decide nothing. Editors look only where a model
disagrees with a label, so corrections can turn its mistakes into successes but hardly the reverse.
"""

import csv
import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tarazu.corpus.identity import spell_ids
from tarazu.corpus.split import Labels
from tarazu.errors import InputError
from tarazu.evaluation.metrics import METRICS
from tarazu.evaluation.predictions import Predictions
from tarazu.files import unescape_cell

# A predictions file that is cut keeps the probability of the original label, not of a new one.
CORRECTED_METRICS = {name: METRICS[name] for name in ("accuracy", "macro_f1")}


def changed_labels(labels: Labels) -> dict[str, str]:
    """The new class of each row that a correction changed, by the row's id."""
    corrected = labels.corrected
    rows = np.flatnonzero(corrected != labels.y)
    names = (labels.classes[code] for code in corrected[rows])
    return dict(zip(spell_ids(labels.ids[rows]), names, strict=True))


def parse_changed_labels(content: bytes, name: str) -> dict[str, str]:
    """`changed_labels` from the `content` of their CSV file, which errors call `name`."""
    try:
        lines = list(csv.reader(io.StringIO(content.decode(), newline="")))[1:]
        return {row_id: unescape_cell(label) for row_id, label in lines}
    except (ValueError, csv.Error) as error:
        raise InputError(f"{name} is damaged. Run `dvc repro` to write it again.") from error


def relabelled(run: Predictions, changed: Mapping[str, str]) -> Predictions:
    """`run` with the labels of `changed`, which maps ids to classes."""
    codes = {name: code for code, name in enumerate(run.classes)}
    pairs = zip(run.ids.tolist(), run.y.tolist(), strict=True)
    y = [codes.get(changed.get(row_id, ""), code) for row_id, code in pairs]
    return replace(run, y=np.array(y))


def corrected_figures(run: Predictions, labels: Labels) -> dict[str, Any]:
    """What metrics.json adds for `run`: {"corrected": each side's figures}, or nothing."""
    if not (changed := changed_labels(labels)):
        return {}
    return {"corrected": relabelled(run, changed).summary_by_split(CORRECTED_METRICS)}
