"""Workbooks and Parquet files. Each library is imported only when its format turns up."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from tarazu.corpus.header import LEADING_ROWS, find_header, grid_records
from tarazu.corpus.records import BATCH_ROWS, Records
from tarazu.runtime.errors import InputError


def workbook_records(
    file: io.BufferedIOBase, source: str, expected: frozenset[str]
) -> Iterator[Records]:
    """The visible sheet with the most expected names, and every other with the same header."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = {}
    try:
        with CalamineWorkbook.from_filelike(file) as workbook:
            for about in workbook.sheets_metadata:
                if (about.typ, about.visible) == (
                    SheetTypeEnum.WorkSheet,
                    SheetVisibleEnum.Visible,
                ):
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    sheets[about.name] = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"{source}: not a workbook that can be opened ({error}). It may be cut off or locked"
            " with a password: save it again as .xlsx."
        ) from error
    headers = {name: find_header(rows[:LEADING_ROWS], expected) for name, rows in sheets.items()}
    ranked = sorted(sheets, key=lambda name: (-headers[name].known, -len(sheets[name])))
    columns = {name: set(header.names) - {""} for name, header in headers.items()}
    chosen = [name for name in sheets if columns[name] == columns[ranked[0]]]
    for name in chosen:
        prefix = f"{name}:" if len(chosen) > 1 else ""
        yield from grid_records(enumerate(sheets[name], 1), source, expected, prefix)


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
