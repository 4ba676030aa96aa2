"""A labelled file as one model reads it: its rows, their classes, and which it has seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tarazu.arrays import Ints, Mask
from tarazu.corpus.articles import DEFAULT_SIMILARITY, hash_articles
from tarazu.corpus.duplicates import group_texts
from tarazu.corpus.labelled_file import LabelledFile
from tarazu.corpus.labels import class_key
from tarazu.corpus.numeric import NewRows
from tarazu.corpus.read import reason_to_skip
from tarazu.corpus.records import listing
from tarazu.corpus.table import row_hashes
from tarazu.errors import InputError
from tarazu.evaluation.paired import wilson
from tarazu.model.model import Model, shards_of
from tarazu.strings import arrow_of
from tarazu.svm.model import TableModel
from tarazu.text.documents import FIELDS


@dataclass(frozen=True)
class FileRows:
    """Every row of a file. Arrays and lists have shape (n,).

    Attributes:
        inputs: A table of articles, or `NewRows`.
        labels: Each row's class, which the model may lack, or "".
        reasons: Why a row cannot be scored, or "".
        seen: Whether the model was trained on the row. None where the model cannot tell.
        lacks_bodies: Training rows had bodies, and no row has one or a title that `seen` can match.
        groups: Duplicates share a number.
        months: Such as "1403-07", or "" for a row with no date.
        columns: Where the text, the label and the dates came from.
        renamed: The file's labels that training renamed, with their classes.
    """

    inputs: Any
    labels: list[str]
    reasons: list[str]
    seen: Mask | None
    lacks_bodies: bool
    groups: Ints
    months: list[str]
    columns: dict[str, str]
    renamed: dict[str, str]

    def batches(self, rows: Ints) -> list[Any]:
        """Some of the rows, as a `Labeller` takes them."""
        if isinstance(self.inputs, NewRows):
            return [NewRows(self.inputs.values[rows], self.inputs.columns, list(map(str, rows)))]
        return shards_of(self.inputs.take(arrow_of(rows)))


def read_rows(model: Model | TableModel, file: LabelledFile) -> FileRows:
    """Read text as `tarazu predict` does, and labels as the model's training did."""
    count, seen, lacks_bodies = len(file.columns.rows), None, False
    groups, filled = np.arange(count), np.ones(count, bool)
    inputs: Any
    if isinstance(model, Model):
        inputs, label, columns = file.articles(model.scheme, model.usual_columns)
        worded, texts = hash_articles(inputs)
        filled, prints = np.isin(groups, worded), model.fingerprints
        similarity = prints.similarity if prints else DEFAULT_SIMILARITY
        if prints:
            seen = np.isin(range(count), worded[prints.recognise(texts)])
            fields = model.featurizer.cleaning.filled(inputs)
            titled = prints.prefixes is not None and np.any(fields & 1 << FIELDS.index("title"))
            lacking = model.track_record.lacking(fields)
            lacks_bodies = not titled and bool(np.all(lacking & 1 << FIELDS.index("body")))
    else:
        (inputs, label), columns = file.table_rows(model.scheme, model.preprocessor.columns), {}
        if model.fingerprints is not None:
            seen = _seen_in_table(model.fingerprints, row_hashes(inputs.values, inputs.columns))

    classes = list(map(str, model.classes))
    named, columns["label"] = file.labels(label, model.scheme, classes)
    labels = [new or "" for _, new in named]
    if set(classes).isdisjoint(labels):
        found = listing(dict.fromkeys(old for old, _ in named if old), most=5) or "none"
        raise InputError(
            f"{file.path}: no label in {listing([columns['label']])} is one of the model's classes."
            f" The file has {found}, and the model {listing(classes, most=5)}. Choose the labels"
            " with --label and --label-level."
        )
    if isinstance(model, Model):
        codes = np.unique(labels, return_inverse=True)[1]
        groups[worded] = group_texts(texts, similarity, codes[worded])[0]
    months, dated_by = file.months(model.scheme)
    renamed = dict(named)
    return FileRows(
        inputs=inputs,
        labels=labels,
        reasons=[
            reason_to_skip(bool(filled[at]), old, renamed) for at, (old, _) in enumerate(named)
        ],
        seen=seen,
        lacks_bodies=lacks_bodies,
        groups=groups,
        months=months,
        columns=columns | ({"date": dated_by} if dated_by else {}),
        renamed={
            old: new
            for old, new in sorted(renamed.items())
            if new and class_key(old) != class_key(new)
        },
    )


def _seen_in_table(training: Ints, hashes: Ints) -> Mask | None:
    """The rows that equal a training row, if there are more of them than chance explains.

    With discrete features, separate observations are often equal. The share of training rows that
    have a twin estimates how often a new row has one too (Good and Turing).
    """
    counts = np.unique(training, return_counts=True)[1]
    by_chance, equal = 1 - np.sum(counts == 1) / len(training), np.isin(hashes, training)
    if not by_chance or wilson(equal.mean(), len(equal))[0] > wilson(by_chance, len(training))[1]:
        return equal
    return None if by_chance > 0.5 else np.zeros_like(equal)
