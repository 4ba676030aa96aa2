"""A Parquet file, a batch at a time."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from tarazu.corpus.records import BATCH_ROWS, Records
from tarazu.errors import InputError


def parquet_records(file: io.BufferedIOBase, source: str) -> Iterator[Records]:
    from pyarrow.parquet import ParquetFile

    done = 0
    try:
        # By default a whole row group is read at once, and one group may be the whole file.
        parquet = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        for batch in parquet.iter_batches(BATCH_ROWS // 4, use_threads=False):
            yield _parquet_batch(batch, source, done)
            done += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{source}, row {done + 1}: the Parquet file is cut off or damaged."
            " Copy or export it again."
        ) from error


def _parquet_batch(batch: pa.RecordBatch, source: str, done: int) -> Records:
    def cells(name: str) -> list[Any]:
        column = batch.column(batch.schema.get_all_field_indices(name)[0])
        if pa.types.is_map(column.type):
            return [dict(pairs or ()) for pairs in column.to_pylist()]
        if pa.types.is_temporal(column.type):
            column = column.cast(pa.string())  # as objects, nanoseconds would import pandas
        return column.to_pylist()

    places = [str(done + number + 1) for number in range(len(batch))]
    return Records(source, places, dict.fromkeys(batch.schema.names), cells)
