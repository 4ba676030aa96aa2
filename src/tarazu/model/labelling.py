"""What `tarazu predict` says about each article, or each row of a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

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
_NO_FLAGS = np.empty(0, bool)

type Result = dict[str, Any]


@dataclass(frozen=True)
class Labeller[M: (Model, TableModel), Batch](ABC):
    """`top` classes and `words` words are listed, and rows too unsure for `accuracy` are marked."""

    model: M
    top: int = 0
    words: int = 0
    accuracy: float | None = None
    text: Sequence[str] | None = None  # the only columns to read

    def stream(
        self, batches: Iterable[Batch], at_once: int, tell: Tell = lambda _: None
    ) -> Iterator[Result]:
        """Every row's result, in order. `at_once` batches are in memory, and run in parallel.

        After the last, `tell` gets one notice if the rows as a whole are unlike the held-out ones.
        """
        unfamiliar = judged = 0
        for window in batched(batches, at_once):
            for results, flags in run_jobs(self._results, window, "Labelling"):
                unfamiliar, judged = unfamiliar + int(flags.sum()), judged + len(flags)
                yield from results
        if notice := batch_notice(unfamiliar, judged):
            tell(notice)

    def columns(self) -> list[str]:
        """The keys of `flatten`'s results, in order."""
        places: range = range(1, min(self.top, len(self.model.classes)) + 1)
        return [
            *("id", "label", "probability"),
            *(("review", "suggested") if self.accuracy is not None else ()),
            *(f"{key}_{place}" for place in places for key in ("label", "probability")),
            *(("words",) if self.words else ()),
            *("warning", "unfamiliar"),
        ]

    @abstractmethod
    def read(self, source: Source, tell: Tell) -> Iterator[Batch]:
        """Every row of `source` as the model reads it, a batch at a time."""

    @abstractmethod
    def check_promise(self, batch: Batch, /) -> None:
        """Refuse rows that all lack something on which the promised accuracy rests."""

    @abstractmethod
    def _results(self, batch: Batch, /) -> tuple[list[Result], Mask]:
        """Each row's result, and `unfamiliar` for those that say something of the whole batch."""

    def _labels(
        self, ids: Sequence[str], probabilities: Floats, thresholds: Floats, unfamiliar: Mask | None
    ) -> list[Result]:
        """The results of probabilities (n, K). `accuracy` needs each row to reach its threshold."""
        classes = self.model.classes
        ranks = np.argsort(-probabilities, axis=1, kind="stable")[:, : max(self.top, 1)]
        ranked = np.take_along_axis(probabilities, ranks, axis=1)
        flags = [None] * len(ids) if unfamiliar is None else unfamiliar.tolist()
        columns = ids, ranks.tolist(), ranked.tolist(), thresholds.tolist(), flags
        results = []
        for row_id, codes, values, threshold, flag in zip(*columns, strict=True):
            label = classes[codes[0]]
            result = {
                "id": row_id,
                "label": label,
                "probability": round(values[0], DECIMALS),
                "unfamiliar": flag,
            }
            if self.accuracy is not None:
                result["review"] = values[0] < threshold
                if result["review"]:
                    result |= {"label": None, "suggested": label}
            if self.top:
                result["top"] = [
                    {"label": classes[code], "probability": round(value, DECIMALS)}
                    for code, value in zip(codes, values, strict=True)
                ]
            results.append(result)
        return results


class ArticleLabeller(Labeller[Model, pa.Table]):
    """Labels the batches of `stream_articles`."""

    def read(self, source: Source, tell: Tell) -> Iterator[pa.Table]:
        if self.model.familiarity is None:
            tell(CANNOT_TELL)
        return stream_articles(source, self.text, self.model.usual_columns, tell)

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
                " Name the column with --text, train without it, or leave out --accuracy."
            )

    def _results(self, articles: pa.Table) -> tuple[list[Result], Mask]:
        documents = self.model.featurizer.documents(articles)
        probabilities, verdicts = self.model.judge(documents)
        unfamiliar = verdicts.unfamiliar if verdicts else None
        wordless = np.diff(documents.article_offsets) == 0
        thresholds = np.where(wordless, np.inf, 0)
        if self.accuracy is not None:
            filled = self.model.featurizer.cleaning.filled(articles)
            thresholds += self.model.track_record.thresholds(self.accuracy, filled, unfamiliar)
        results = self._labels(articles["id"].to_pylist(), probabilities, thresholds, unfamiliar)
        for row, result in enumerate(results if self.words else ()):
            code = int(probabilities[row].argmax())
            found = driving_words(self.model, documents[np.array([row])], code, self.words)
            result["words"] = [{"word": w, "weight": float(f"{x:.3g}")} for w, x in found]
        for row in np.flatnonzero(wordless | (verdicts.foreign if verdicts else False)).tolist():
            results[row]["warning"] = "no text" if wordless[row] else "another language"
        return results, _NO_FLAGS if unfamiliar is None else unfamiliar[~wordless]


class RowLabeller(Labeller[TableModel, NewRows]):
    """Labels the batches of `stream_rows`."""

    def read(self, source: Source, tell: Tell) -> Iterator[NewRows]:
        return stream_rows(source, self.model.preprocessor.columns, tell)

    def check_promise(self, rows: NewRows) -> None:
        empty = [c.name for c, no in zip(rows.columns, rows.missing.all(axis=0), strict=True) if no]
        if self.accuracy is not None and empty and len(rows.ids) >= _ROWS_TO_SHOW_AN_EMPTY_COLUMN:
            raise InputError(
                f"These rows have no value for {listing(empty)}, on which an accuracy of"
                f" {self.accuracy:g} rests. Fill it in, train without it, or leave out --accuracy."
            )

    def _results(self, rows: NewRows) -> tuple[list[Result], Mask]:
        probabilities = self.model.probabilities(rows.values, rows.columns)
        empty = rows.missing.all(axis=1)
        # The record says nothing of rows that lack what every training row had.
        lacking = (rows.missing & self.model.preprocessor.always_filled).any(axis=1)
        thresholds = np.where(empty | lacking, np.inf, 0)
        if self.accuracy is not None:
            thresholds += self.model.track_record.threshold(self.accuracy)
        results = self._labels(rows.ids, probabilities, thresholds, unfamiliar=None)
        for row in np.flatnonzero(empty).tolist():
            results[row]["warning"] = "no values"
        return results, _NO_FLAGS


def labeller_of(
    model: Model | TableModel,
    top: int = 0,
    explain: bool = False,
    accuracy: float | None = None,
    text: Sequence[str] | None = None,
) -> Labeller[Any, Any]:
    """The labeller for either kind of model. Options that the model cannot meet are refused."""
    if accuracy is not None:
        model.track_record.threshold(accuracy)
    if isinstance(model, Model):
        return ArticleLabeller(model, top, WORDS_EXPLAINED * explain, accuracy, text)
    if text or explain:
        raise InputError("This model reads a table, so leave out --text and --explain.")
    return RowLabeller(model, top, accuracy=accuracy)


def flatten(result: Result) -> Result:
    """A result as the cells of one table row."""
    ranked = enumerate(result.get("top", ()), 1)
    cells = {f"{key}_{place}": value for place, entry in ranked for key, value in entry.items()}
    return result | cells | {"words": " ".join(entry["word"] for entry in result.get("words", ()))}
