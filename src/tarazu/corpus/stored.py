"""The articles as `ingest` leaves them, in a Parquet file that is written and searched in parts."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tarazu.arrays import Ints
from tarazu.files import replacing
from tarazu.ragged import offsets_of
from tarazu.strings import arrow_of

GROUP_ROWS = 1024


def write_articles(path: Path, articles: pa.Table, order: Ints) -> None:
    """Write the rows of `articles` at the positions `order`, a row group at a time."""
    options = {"use_dictionary": False, "write_statistics": False}
    with replacing(path) as scratch, pq.ParquetWriter(scratch, articles.schema, **options) as file:
        for start in range(0, len(order), GROUP_ROWS):
            file.write_table(articles.take(arrow_of(order[start : start + GROUP_ROWS])))


def all_articles(path: Path) -> pa.Table:
    """Every article, with each column as one array, which the tokenizer need not copy."""
    with pq.ParquetFile(path, pre_buffer=False) as file:
        return file.read(use_threads=False).combine_chunks()


def articles_at(path: Path, rows: Ints) -> pa.Table:
    """The articles at the positions `rows`, in that order. Only their row groups are read."""
    with pq.ParquetFile(path) as file:
        sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
        starts, (wanted, places) = offsets_of(np.array(sizes)), np.unique(rows, return_inverse=True)
        groups = np.searchsorted(starts, wanted, "right") - 1
        parts = [
            file.read_row_group(at, use_threads=False).take(
                arrow_of(wanted[groups == at] - starts[at])
            )
            for at in np.unique(groups).tolist()
        ]
        return pa.concat_tables(parts or [file.read_row_groups([])]).take(arrow_of(places))


def articles_with(path: Path, column: str, values: list[str]) -> pa.Table:
    """The articles whose `column`, such as "id" or "row", has each of `values`."""
    with pq.ParquetFile(path) as file:
        places = {value: at for at, value in enumerate(file.read([column])[column].to_pylist())}
    return articles_at(path, np.array([places[value] for value in values], int))
