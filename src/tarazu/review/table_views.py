"""The paper's table as blocks for people, and as rows for a spreadsheet."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from tarazu.errors import counted
from tarazu.evaluation.repeats import CONTENDERS, Standing
from tarazu.review.layout import Block, Note, Table
from tarazu.review.table import Cell, PaperTable


def table_blocks(table: PaperTable, decimals: int) -> Iterator[Block]:
    """Classifiers down and corpora across, then the notes."""
    cells = {(cell.classifier, cell.corpus, cell.metric): cell for cell in table.cells}
    columns = list(dict.fromkeys((cell.corpus, cell.metric) for cell in table.cells))
    metrics = list(dict.fromkeys(metric for _, metric in columns))
    usual = {
        corpus: max(c.repeats for c in table.cells if c.corpus == corpus) for corpus, _ in columns
    }

    def shown(cell: Cell | None) -> Note:
        if cell is None or cell.mean is None:
            return Note("")
        text = " ± ".join(f"{x:.{decimals}f}" for x in (cell.mean, cell.std) if x is not None)
        text += f" (n={cell.repeats})" if cell.repeats != usual[cell.corpus] else ""
        text += " (other rows)" if cell.standing == Standing.NOT_COMPARABLE else ""
        return Note(text, "good" if cell.standing in CONTENDERS else None)

    rows: list[list[str | Note]] = [
        [name, *(shown(cells.get((name, *column))) for column in columns)]
        for name in dict.fromkeys(cell.classifier for cell in table.cells)
    ]
    header = [f"{corpus} {metric}" if len(metrics) > 1 else corpus for corpus, metric in columns]
    yield Table(["classifier", *header], rows, "<" + ">" * len(columns))
    seeds = "; ".join(f"{corpus}, {counted(count, 'seed')}" for corpus, count in usual.items())
    spread = ", mean ± standard deviation" if max(usual.values()) > 1 else ""
    yield Note(
        f"{', '.join(metrics)} on {table.cells[0].split} rows{spread} ({seeds}). Bold: the best,"
        " and those that cannot be told from it at 5% after Holm's correction."
    )
    yield from map(Note, table.notes)


def table_rows(table: PaperTable) -> list[list[Any]]:
    """A header, then one row for each cell."""
    cells = [asdict(cell) | {"seeds": " ".join(map(str, cell.seeds))} for cell in table.cells]
    return [list(cells[0]), *(list(cell.values()) for cell in cells)]
