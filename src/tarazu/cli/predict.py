"""`tarazu predict`."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO, cast

from typer import Argument, Option

from tarazu.cli.models import (
    AccuracyOption,
    ExplainOption,
    ModelOption,
    TextOption,
    TopOption,
    flag,
    open_model,
    tell,
    winner,
)
from tarazu.errors import InputError
from tarazu.files import replacing, would_change, write_rows

if TYPE_CHECKING:
    from io import BufferedReader

    from tarazu.model.labelling import Labeller, Result

# Batches labelled at once. Each holds up to about 8 MB of text.
LOCAL_BATCHES, CLUSTER_BATCHES = 8, 32
NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".tsv")


def predict(
    file: Annotated[Path, Argument(help="Articles or rows, or - for standard input.")] = Path("-"),
    model: ModelOption = None,
    text: TextOption = None,
    top: TopOption = 0,
    explain: ExplainOption = False,
    accuracy: AccuracyOption = None,
    csv: Annotated[bool, Option("--csv", help="Write CSV for Excel, not JSON Lines.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file.")] = None,
    scheduler: Annotated[str | None, Option(help="The address of a dask scheduler.")] = None,
) -> None:
    """Label articles, or a table's rows: one result for each input row, in order."""
    from tarazu.model.labelling import labeller_of
    from tarazu.parallel import computing_on, progress

    from_stdin, model = file == Path("-"), model or winner()
    if from_stdin and sys.stdin.isatty():
        raise InputError("Name a file of articles, or pipe them in.")
    output = None if output == Path("-") else output
    if output and output.suffix.lower() in NOT_WRITTEN:
        raise InputError(f"{output}: results are JSON Lines or CSV. For Excel, end it in .csv.")
    for source in (sys.stdin.fileno() if from_stdin else file, model):
        if would_change(output or sys.stdout.fileno(), source):
            name = source if isinstance(source, Path) else "the file on standard input"
            raise InputError(
                f"{output or 'Standard output'}: writing there would change {name}. Choose another"
                " name."
            )
    if from_stdin and output and _is_piped_in(output):
        raise InputError(f"{output}: it holds what is being piped in. Choose another name.")
    trained = open_model(model)
    labeller = labeller_of(trained, top, explain, accuracy, text, flag)
    batches = labeller.read(sys.stdin.buffer if from_stdin else file, tell)
    tell(f"Labelling with {trained.name}, trained on {trained.trained_on}.")

    as_csv = csv or (output is not None and output.suffix.lower() == ".csv")
    if (first := next(batches, None)) is None:
        tell("There are no rows below the header, so nothing to label.")
    else:
        labeller.check_promise(first)
        batches = chain([first], batches)
    at_once = CLUSTER_BATCHES if scheduler else min(os.cpu_count() or 1, LOCAL_BATCHES)
    notices: list[str] = []  # held back, since the progress bar is still drawn when they come
    with computing_on(scheduler), _opened(output) as out:
        results: Iterable[Result] = labeller.stream(batches, at_once, notices.append)
        if output or not sys.stdout.isatty():  # a bar would tangle with results on the screen
            results = progress(results, "Labelling")
        if as_csv:
            _write_csv(out, labeller, results)
        else:
            encode = json.JSONEncoder(ensure_ascii=False).encode
            out.writelines(f"{encode(result)}\n" for result in results)
    for notice in notices:
        tell(notice)


def _is_piped_in(path: Path) -> bool:
    """A pipe hides its source, so `cat n.csv | tarazu predict -o n.csv` shows only in its bytes."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    start = cast("BufferedReader", sys.stdin.buffer).peek()
    with path.open("rb") as file:
        return bool(start) and file.read(len(start)) == start


@contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    if output is None:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as out:
            yield out
    else:
        with replacing(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
            yield out


def _write_csv(out: TextIO, labeller: "Labeller[Any, Any]", results: Iterable["Result"]) -> None:
    from tarazu.model.labelling import flatten

    columns = labeller.columns()
    out.write("\ufeff")  # without a byte order mark, Excel garbles Persian
    rows = ([cells.get(name) for name in columns] for cells in map(flatten, results))
    write_rows(out, chain([columns], rows))
