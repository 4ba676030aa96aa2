"""List the articles whose label is probably wrong, with the choices that were made before."""

from typing import Any

import numpy as np

from tarazu import storage
from tarazu.arrays import Ints
from tarazu.corpus.corrections import id_cell, left_behind
from tarazu.corpus.identity import first_copies, spell_ids
from tarazu.corpus.split import UNDECIDED, Split
from tarazu.corpus.stored import articles_at
from tarazu.files import read_json, write_csv, write_json
from tarazu.model.label_check import label_probabilities
from tarazu.report.headlines import titles_and_excerpts
from tarazu.stack.wrong_labels import find_wrong_labels
from tarazu.study import paths
from tarazu.study.members import cached_features
from tarazu.study.params import Params

# Excel may drop empty cells from the end of a line, so the last column is one that is never empty.
COLUMNS = (
    *("row", "label", "suggested", "correction", "probability", "doubt"),
    *("title", "excerpt", "link", "id"),
)


def run(params: Params) -> None:
    split = storage.load(paths.NEWS_SPLIT, Split)
    probabilities = label_probabilities(cached_features("tokens"), split, params["seed"])
    checked = split.decided
    found = find_wrong_labels(probabilities, split.corrected, split.groups, checked)

    # Each text is offered once, in the first of these lists that has it or an exact copy.
    firsts, duplicates = first_copies(split.ids), left_behind(split)
    figures = np.round([found.probability, found.doubt], 4).tolist()
    offers = [
        (row, {"suggested": split.classes[code], "probability": probability, "doubt": doubt})
        for row, code, probability, doubt in zip(found.rows, found.suggested, *figures, strict=True)
    ]
    listed = len({firsts[row] for row, _ in offers})
    for row in np.flatnonzero(duplicates != UNDECIDED):
        offers.append((row, {"suggested": split.classes[duplicates[row]]}))
    for row in np.flatnonzero(checked):
        name = split.classes[split.corrected[row]]
        offers.append((row, {"suggested": name, "correction": name}))
    once: dict[int, tuple[int, dict[str, Any]]] = {}
    for row, cells in offers:
        once.setdefault(firsts[row], (row, cells))

    rows = np.array([row for row, _ in once.values()], int)
    described = zip(_describe(split, rows, firsts), once.values(), strict=True)
    entries = [article | cells for article, (_, cells) in described]
    # An article that is missing today may be back tomorrow, so its correction is handed on too.
    for line in read_json(paths.AUDIT_ROWS).get("corrections", {}).get("unknown", []):
        entries.append({"id": id_cell(line["id"]), "correction": line["label"]})
    lines = ([entry.get(name, "") for name in COLUMNS] for entry in entries)
    write_csv(paths.WRONG_LABELS, [COLUMNS, *lines], encoding="utf-8-sig")
    estimated = None if found.estimate is None else round(found.estimate)
    counts = {"unchecked": int(np.sum(~checked)), "estimated": estimated}
    write_json(paths.LABEL_CHECK, counts | {"listed": listed, "classes": split.classes})


def _describe(split: Split, rows: Ints, firsts: Ints) -> list[dict[str, str]]:
    """The id is the first copy's, which stays valid for as long as any copy remains."""
    articles = articles_at(paths.CORPUS, rows)
    titles, excerpts = titles_and_excerpts(articles)
    columns = {
        "row": articles["row"].to_pylist(),
        "label": [split.classes[code] for code in split.y[rows]],
        "title": titles,
        "excerpt": excerpts,
        "link": articles["link"].to_pylist(),
        "id": list(map(id_cell, spell_ids(split.ids[firsts[rows]]))),
    }
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
