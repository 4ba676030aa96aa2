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

from tarazu.errors import InputError
from tarazu.files import replacing, would_change, write_rows
from tarazu.study import paths
from tarazu.study.paths import study_root

if TYPE_CHECKING:
    from io import BufferedReader

    from tarazu.model.labelling import Labeller, Result
    from tarazu.model.model import Model

# Batches labelled at once. Each holds up to about 8 MB of text.
LOCAL_BATCHES, CLUSTER_BATCHES = 8, 32
NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".tsv")


def predict(
    file: Annotated[Path, Argument(help="Articles or rows, or - for standard input.")] = Path("-"),
    model: Annotated[Path | None, Option(help="A model file. By default, the winner.")] = None,
    text: Annotated[list[str] | None, Option(help="A text column. Repeat it for several.")] = None,
    top: Annotated[int, Option(min=0, help="List this many of the likeliest classes.")] = 0,
    explain: Annotated[bool, Option("--explain", help="List the words that decided.")] = False,
    accuracy: Annotated[
        float | None, Option(help="Label only what reaches this accuracy, and mark the rest.")
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Write CSV for Excel, not JSON Lines.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file.")] = None,
    scheduler: Annotated[str | None, Option(help="The address of a dask scheduler.")] = None,
) -> None:
    """Label articles, or a table's rows: one result for each input row, in order."""
    from tarazu.corpus.numeric import stream_rows
    from tarazu.corpus.read import stream_articles
    from tarazu.model.labelling import WORDS_EXPLAINED, ArticleLabeller, RowLabeller
    from tarazu.model.loading import load
    from tarazu.model.model import Model
    from tarazu.parallel import computing_on, progress

    from_stdin, model = file == Path("-"), model or _winner()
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
    trained = load(model)
    if accuracy is not None:
        trained.track_record.threshold(accuracy)  # refuses it before anything is read
    rows = sys.stdin.buffer if from_stdin else file
    labeller: Labeller[Any, Any]
    batches: Iterator[Any]
    if isinstance(trained, Model):
        trained = _with_own_steps(trained)
        labeller = ArticleLabeller(trained, top, WORDS_EXPLAINED * explain, accuracy)
        batches = stream_articles(rows, text, trained.usual_columns, _tell)
    elif text or explain:
        raise InputError(f"{model}: this model reads a table, so leave out --text and --explain.")
    else:
        labeller = RowLabeller(trained, top, accuracy=accuracy)
        batches = stream_rows(rows, trained.preprocessor.columns, _tell)
    _tell(f"Labelling with {trained.name}, trained on {trained.trained_on}.")

    as_csv = csv or (output is not None and output.suffix.lower() == ".csv")
    if (first := next(batches, None)) is None:
        _tell("There are no rows below the header, so nothing to label.")
    else:
        labeller.check_promise(first)
        batches = chain([first], batches)
    at_once = CLUSTER_BATCHES if scheduler else min(os.cpu_count() or 1, LOCAL_BATCHES)
    with computing_on(scheduler), _opened(output) as out:
        results: Iterable[Result] = labeller.stream(batches, at_once)
        if output or not sys.stdout.isatty():  # a bar would tangle with results on the screen
            results = progress(results, "Labelling")
        if as_csv:
            _write_csv(out, labeller, results)
        else:
            encode = json.JSONEncoder(ensure_ascii=False).encode
            out.writelines(f"{encode(result)}\n" for result in results)


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _is_piped_in(path: Path) -> bool:
    """A pipe hides its source, so `cat n.csv | tarazu predict -o n.csv` shows only in its bytes."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    start = cast("BufferedReader", sys.stdin.buffer).peek()
    with path.open("rb") as file:
        return bool(start) and file.read(len(start)) == start


def _with_own_steps(model: "Model") -> "Model":
    """A model's own cleaning steps come from the study's settings, never from its file."""
    if not model.own_steps:
        return model
    from tarazu.study.cleaning import supply_steps

    return supply_steps(model)


def _winner() -> Path:
    try:
        winner = study_root() / paths.WINNER
    except InputError:
        raise InputError("Name a model with --model, or run this inside a study.") from None
    if not winner.exists():
        raise InputError("This study has no model yet. Run `dvc repro`, or `dvc pull`.")
    return winner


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
