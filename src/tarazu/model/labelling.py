"""What `tarazu predict` says about each article."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import pyarrow as pa

from tarazu.errors import InputError
from tarazu.model.explain import driving_words
from tarazu.model.model import Model
from tarazu.parallel import run_jobs
from tarazu.text.documents import FIELDS

DECIMALS = 6
WORDS_EXPLAINED = 8

type Result = dict[str, Any]


@dataclass(frozen=True)
class Labeller:
    """`top` classes and `words` words are listed, and rows too unsure for `accuracy` are marked."""

    model: Model
    top: int = 0
    words: int = 0
    accuracy: float | None = None

    def check_promise(self, articles: pa.Table) -> None:
        """Refuse articles that all lack a field on which the promised accuracy rests."""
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

    def stream(self, batches: Iterable[pa.Table], at_once: int) -> Iterator[Result]:
        """Every row's result, in order. `at_once` batches are in memory, and run in parallel."""
        for window in batched(batches, at_once):
            for results in run_jobs(self._results, window, "Labelling"):
                yield from results

    def _results(self, articles: pa.Table) -> list[Result]:
        documents, classes = self.model.featurizer.documents(articles), self.model.classes
        probabilities = self.model.calibrator.predict_proba(self.model.scores(documents))
        ranks = np.argsort(-probabilities, axis=1, kind="stable")[:, : max(self.top, 1)]
        ranked = np.take_along_axis(probabilities, ranks, axis=1)
        wordless = (np.diff(documents.article_offsets) == 0).tolist()
        columns = articles["id"].to_pylist(), ranks.tolist(), ranked.tolist(), wordless
        if self.accuracy is not None:
            filled = self.model.featurizer.cleaning.filled(articles)
            is_unsure = ranked[:, 0] < self.model.track_record.thresholds(self.accuracy, filled)
        results = []
        for row, (row_id, codes, values, empty) in enumerate(zip(*columns, strict=True)):
            label = classes[codes[0]]
            result = {"id": row_id, "label": label, "probability": round(values[0], DECIMALS)}
            if self.accuracy is not None:
                result["review"] = empty or bool(is_unsure[row])
                if result["review"]:
                    result |= {"label": None, "suggested": label}
            if self.top:
                result["top"] = [
                    {"label": classes[code], "probability": round(value, DECIMALS)}
                    for code, value in zip(codes, values, strict=True)
                ]
            if self.words:
                found = driving_words(self.model, documents[np.array([row])], codes[0], self.words)
                result["words"] = [{"word": w, "weight": float(f"{x:.3g}")} for w, x in found]
            if empty:
                result["warning"] = "no text"
            results.append(result)
        return results

    def columns(self) -> list[str]:
        """The keys of `flatten`'s results, in order."""
        places = range(1, min(self.top, len(self.model.classes)) + 1)
        return [
            *("id", "label", "probability"),
            *(("review", "suggested") if self.accuracy is not None else ()),
            *(f"{key}_{place}" for place in places for key in ("label", "probability")),
            *(("words",) if self.words else ()),
            "warning",
        ]


def flatten(result: Result) -> Result:
    """A result as the cells of one table row."""
    ranked = enumerate(result.get("top", ()), 1)
    cells = {f"{key}_{place}": value for place, entry in ranked for key, value in entry.items()}
    return result | cells | {"words": " ".join(entry["word"] for entry in result.get("words", ()))}
