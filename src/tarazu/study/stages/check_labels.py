"""Rank the articles whose label is probably wrong, by the winner's out-of-sample predictions."""

import numpy as np
import pyarrow.parquet as pq

from tarazu import storage
from tarazu.corpus.split import Labels
from tarazu.files import write_csv
from tarazu.report.headlines import headlines
from tarazu.stack.wrong_labels import rank_labels
from tarazu.strings import arrow_of
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    labels = storage.load(paths.LABELS, Labels)
    doubts = rank_labels(storage.load(paths.OUT_OF_SAMPLE, np.ndarray), labels.y)

    doubtful = doubts.doubt > 0
    articles = pq.ParquetFile(paths.CORPUS).read().take(arrow_of(doubts.rows[doubtful]))
    columns = {
        "row": articles["row"].to_pylist(),
        "id": articles["id"].to_pylist(),
        "label": [labels.classes[code] for code in labels.y[doubts.rows[doubtful]]],
        "suggested": [labels.classes[code] for code in doubts.suggested[doubtful]],
        "doubt": doubts.doubt[doubtful].round(4).tolist(),
        "title": headlines(articles),
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    write_csv(paths.WRONG_LABELS, rows, encoding="utf-8-sig")
