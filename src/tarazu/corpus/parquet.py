"""A Parquet file, a batch at a time."""

import io
import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from tarazu.corpus.records import BATCH_ROWS, Records
from tarazu.errors import InputError


def parquet_records(file: io.BufferedIOBase, source: str) -> Iterator[Records]:
    """Read the seekable `file` in batches, with Hugging Face's class numbers as their names."""
    from pyarrow.parquet import ParquetFile

    done = 0
    try:
        # By default a whole row group is read at once, and one group may be the whole file.
        parquet = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        classes = _class_names(parquet.schema_arrow)
        for batch in parquet.iter_batches(BATCH_ROWS // 4, use_threads=False):
            yield _parquet_batch(batch, source, done, classes)
            done += len(batch)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{source}, row {done + 1}: the Parquet file is cut off or damaged."
            " Copy or export it again."
        ) from error


def _class_names(schema: pa.Schema) -> dict[str, dict[int, str]]:
    """For each column that is a `datasets.ClassLabel`, or a list of them, the names by number."""
    try:
        features = json.loads((schema.metadata or {})[b"huggingface"])["info"]["features"].items()
        inner = {name: f[0] if isinstance(f, list) else f.get("feature", f) for name, f in features}
        labels = {name: f["names"] for name, f in inner.items() if f.get("_type") == "ClassLabel"}
        return {name: dict(enumerate(names)) for name, names in labels.items()}
    except (LookupError, ValueError, TypeError, AttributeError):  # not written by `datasets`
        return {}


def _named(cell: Any, names: dict[int, str]) -> Any:
    if isinstance(cell, list):
        return [_named(part, names) for part in cell]
    return None if cell == -1 else names.get(cell, cell)


def _parquet_batch(
    batch: pa.RecordBatch, source: str, done: int, classes: dict[str, dict[int, str]]
) -> Records:
    def cells(name: str) -> list[Any]:
        column = batch.column(batch.schema.get_all_field_indices(name)[0])
        if name in classes:
            return [_named(cell, classes[name]) for cell in column.to_pylist()]
        if pa.types.is_map(column.type):
            return [dict(pairs or ()) for pairs in column.to_pylist()]
        if pa.types.is_temporal(column.type):
            column = column.cast(pa.string())  # as objects, nanoseconds would import pandas
        return column.to_pylist()

    places = [str(done + number + 1) for number in range(len(batch))]
    return Records(source, places, dict.fromkeys(batch.schema.names), cells)
