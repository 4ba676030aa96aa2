"""What `tarazu predict` says about each article, or each row of a table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from tarazu.arrays import Floats, Mask
from tarazu.corpus.numeric import NewRows, Tell, stream_rows
from tarazu.corpus.read import stream_articles
from tarazu.corpus.records import listing
from tarazu.corpus.sources import Source
from tarazu.errors import InputError
from tarazu.model.explain import driving_words
from tarazu.model.familiarity import batch_notice
from tarazu.model.model import CANNOT_TELL, Model
from tarazu.parallel import run_jobs
from tarazu.svm.model import TableModel
from tarazu.text.documents import FIELDS

DECIMALS = 6
WORDS_EXPLAINED = 8
_ROWS_TO_SHOW_AN_EMPTY_COLUMN = 20

type Result = dict[str, Any]


class Evidence(NamedTuple):
    """The arguments of `batch_notice`. Rows with no text are not among the `articles`."""

    unfamiliar: int
    articles: int
    telltale: str = ""

    @classmethod
    def of(cls, batches: Sequence["Evidence"]) -> "Evidence":
        """The sum of `batches`, with the first one's `telltale`: the last may be too small."""
        unfamiliar, articles, telltales = zip(*batches or [cls(0, 0)], strict=True)
        return cls(sum(unfamiliar), sum(articles), telltales[0])


@dataclass(frozen=True)
class Assessment:
    """A model's predictions for n rows, before any option is applied.

    Attributes:
        probabilities: (n, K).
        unfamiliar: (n,), or None where the model cannot tell.
        warnings: (n,) each row's, or "".
        empty: (n,) the articles with no word, or the rows with no value.
        thresholds: From an accuracy to (n,) the top probability that each row needs for it.
        words: From a row's position to the words that decided it, with their weights.
        telltale: From `Familiarity.telltale`.
    """

    ids: Sequence[str]
    probabilities: Floats
    unfamiliar: Mask | None
    warnings: np.ndarray
    empty: Mask
    thresholds: Callable[[float], Floats]
    words: Callable[[int], list[tuple[str, float]]] = lambda _: []
    telltale: str = ""

    def for_review(self, accuracy: float) -> Mask:
        """(n,) the rows that are too unsure for `accuracy`."""
        return self.empty | (self.probabilities.max(axis=1) < self.thresholds(accuracy))

    @property
    def evidence(self) -> Evidence:
        """How many of these rows are unfamiliar."""
        flags = np.empty(0, bool) if self.unfamiliar is None else self.unfamiliar[~self.empty]
        return Evidence(int(flags.sum()), len(flags), self.telltale)


@dataclass(frozen=True)
class Labeller[M: (Model, TableModel), Batch](ABC):
    """A model with `tarazu predict`'s options. `labeller_of` makes one, and explains them."""

    model: M
    top: int
    explain: bool
    accuracy: float | None
    text: Sequence[str] | None
    option: Callable[[str], str]

    def stream(
        self, batches: Iterable[Batch], at_once: int, tell: Tell = lambda _: None
    ) -> Iterator[Result]:
        """Every row's result, in order. `at_once` batches are in memory, and run in parallel.

        After the last, `tell` gets one notice if the rows as a whole are unlike the held-out ones.
        """
        evidence = []
        for window in batched(batches, at_once):
            for results, own in run_jobs(self._results, window, "Labelling"):
                evidence.append(own)
                yield from results
        if notice := batch_notice(*Evidence.of(evidence)):
            tell(notice)

    def columns(self) -> list[str]:
        """The keys of `flatten`'s results, in order."""
        places: range = range(1, min(self.top, len(self.model.classes)) + 1)
        return [
            *("id", "label", "probability"),
            *(("review", "suggested") if self.accuracy is not None else ()),
            *(f"{key}_{place}" for place in places for key in ("label", "probability")),
            *(("words",) if self.explain else ()),
            *("warning", "unfamiliar"),
        ]

    @abstractmethod
    def read(self, source: Source, tell: Tell) -> Iterator[Batch]:
        """Every row of `source` as the model reads it, a batch at a time."""

    @abstractmethod
    def check_promise(self, batch: Batch, /) -> None:
        """Refuse rows that all lack something on which the promised accuracy rests."""

    @abstractmethod
    def assess(self, batch: Batch, /) -> Assessment:
        """Run the model on one of `read`'s batches."""

    def _results(self, batch: Batch) -> tuple[list[Result], Evidence]:
        """Each row's result, and the batch's `evidence`."""
        rows, classes = self.assess(batch), self.model.classes
        ranks = np.argsort(-rows.probabilities, axis=1, kind="stable")[:, : max(self.top, 1)]
        ranked = np.take_along_axis(rows.probabilities, ranks, axis=1)
        flags = [None] * len(ranks) if rows.unfamiliar is None else rows.unfamiliar.tolist()
        review = None if self.accuracy is None else rows.for_review(self.accuracy).tolist()
        empty, warnings = rows.empty.tolist(), rows.warnings.tolist()
        results = []
        for at, (codes, values) in enumerate(zip(ranks.tolist(), ranked.tolist(), strict=True)):
            # An empty row gets no guess, which could pass for a label.
            label = None if empty[at] else classes[codes[0]]
            result = {
                "id": rows.ids[at],
                "label": label,
                "probability": None if empty[at] else round(values[0], DECIMALS),
                "unfamiliar": flags[at],
            }
            if review:
                result["review"] = review[at]
                if review[at]:
                    result |= {"label": None, "suggested": label}
            if self.top:
                result["top"] = [
                    {"label": classes[code], "probability": round(value, DECIMALS)}
                    for code, value in zip(codes, values, strict=True)
                    if not empty[at]
                ]
            if self.explain:
                found = rows.words(at)
                result["words"] = [{"word": w, "weight": float(f"{x:.3g}")} for w, x in found]
            if warnings[at]:
                result["warning"] = warnings[at]
            results.append(result)
        return results, rows.evidence


class ArticleLabeller(Labeller[Model, pa.Table]):
    """Labels the batches of `stream_articles`."""

    def read(self, source: Source, tell: Tell) -> Iterator[pa.Table]:
        if self.model.familiarity is None:
            tell(CANNOT_TELL)
        return stream_articles(
            source, self.text, self.model.usual_columns, tell, self.option("text")
        )

    def check_promise(self, articles: pa.Table) -> None:
        if self.accuracy is None:
            return
        record, filled = self.model.track_record, self.model.featurizer.cleaning.filled(articles)
        in_any = np.bitwise_or.reduce(filled, keepdims=True)
        if in_any.any() and np.isinf(record.thresholds(self.accuracy, in_any)).all():
            absent = [name for bit, name in enumerate(FIELDS) if record.lacking(in_any) >> bit & 1]
            raise InputError(
                f"These articles have no {' and no '.join(absent)}, and too few of the model's"
                f" held-out articles were like that to promise an accuracy of {self.accuracy:g}."
                f" Name the column with {self.option('text')}, train without it, or leave out"
                f" {self.option('accuracy')}."
            )

    def assess(self, articles: pa.Table) -> Assessment:
        documents = self.model.featurizer.documents(articles)
        probabilities, verdicts = self.model.judge(documents)
        unfamiliar = verdicts.unfamiliar if verdicts else None
        wordless = np.diff(documents.article_offsets) == 0
        foreign = np.where(verdicts.foreign if verdicts else False, "another language", "")

        def thresholds(accuracy: float) -> Floats:
            filled = self.model.featurizer.cleaning.filled(articles)
            return self.model.track_record.thresholds(accuracy, filled, unfamiliar)

        def words(row: int) -> list[tuple[str, float]]:
            code = int(probabilities[row].argmax())
            return driving_words(self.model, documents[np.array([row])], code, WORDS_EXPLAINED)

        ids, warnings = articles["id"].to_pylist(), np.where(wordless, "no text", foreign)
        telltale = self.model.familiarity.telltale(documents) if self.model.familiarity else ""
        return Assessment(
            ids, probabilities, unfamiliar, warnings, wordless, thresholds, words, telltale
        )


class RowLabeller(Labeller[TableModel, NewRows]):
    """Labels the batches of `stream_rows`."""

    def read(self, source: Source, tell: Tell) -> Iterator[NewRows]:
        return stream_rows(source, self.model.preprocessor.columns, tell)

    def check_promise(self, rows: NewRows) -> None:
        empty = [c.name for c, no in zip(rows.columns, rows.missing.all(axis=0), strict=True) if no]
        if self.accuracy is not None and empty and len(rows.ids) >= _ROWS_TO_SHOW_AN_EMPTY_COLUMN:
            raise InputError(
                f"These rows have no value for {listing(empty)}, on which an accuracy of"
                f" {self.accuracy:g} rests. Fill it in, train without it, or leave out"
                f" {self.option('accuracy')}."
            )

    def assess(self, rows: NewRows) -> Assessment:
        preprocessor = self.model.preprocessor
        features = preprocessor.transform(rows.values, rows.columns)
        empty, far = rows.missing.all(axis=1), preprocessor.out_of_range(features)
        # The record says nothing of far rows, or of those that lack what every training row had.
        unproven = far | (rows.missing & preprocessor.always_filled).any(axis=1)

        def thresholds(accuracy: float) -> Floats:
            return np.where(unproven, np.inf, self.model.track_record.threshold(accuracy))

        warnings = np.select([empty, far], ["no values", "out of range"], "")
        probabilities = self.model.probabilities(features)
        return Assessment(rows.ids, probabilities, None, warnings, empty, thresholds)


def labeller_of(
    model: Model | TableModel,
    top: int = 0,
    explain: bool = False,
    accuracy: float | None = None,
    text: Sequence[str] | None = None,
    option: Callable[[str], str] = "{}=".format,
) -> Labeller[Any, Any]:
    """The labeller for either kind of model. Options that the model cannot meet are refused.

    Args:
        top: How many of the likeliest classes to list.
        explain: Whether to list the words that decided.
        accuracy: Rows that are too unsure for it are marked for review.
        text: The only columns to read.
        option: From the name of one of these to how the user writes it, for messages.
    """
    if accuracy is not None:
        model.track_record.threshold(accuracy)
    if isinstance(model, Model):
        return ArticleLabeller(model, top, explain, accuracy, text, option)
    if text or explain:
        raise InputError(
            f"This model reads a table, so leave out {option('text')} and {option('explain')}."
        )
    return RowLabeller(model, top, explain, accuracy, text, option)


def flatten(result: Result) -> Result:
    """A result as the cells of one table row."""
    ranked = enumerate(result.get("top", ()), 1)
    cells = {f"{key}_{place}": value for place, entry in ranked for key, value in entry.items()}
    return result | cells | {"words": " ".join(entry["word"] for entry in result.get("words", ()))}
