"""Read the corpus, give each article an id, find its duplicates and apply any corrections."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from tarazu import storage
from tarazu.corpus.account import account_of, account_of_corrections
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.corrections import audit_corrections, read_corrections
from tarazu.corpus.identity import spell_ids
from tarazu.corpus.read import read_articles
from tarazu.corpus.split import NO_DATE, SUBSETS, Labels
from tarazu.corpus.stored import write_articles
from tarazu.files import write_json
from tarazu.memory import release_memory
from tarazu.strings import arrow_of, strings_of
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.text.documents import fields_of


def run(params: Params) -> None:
    source = {key: value for key, value in params["corpus"].items() if key != "download"}
    corrections = source.pop("corrections")
    is_given = params["split"]["method"] == "given"
    source["split"] = is_given and (source.get("split") or True)
    corpus = read_articles(**source)
    release_memory()  # the file's cells
    names = np.array(corpus.rows["label"].to_pylist(), object)
    order, labels = identify_articles(corpus.rows, names, params["split"]["duplicate_similarity"])
    fields, ids = fields_of(corpus.rows), np.zeros(len(names), np.uint64)
    ids[order] = labels.ids
    articles = corpus.rows.select(["row", *fields]).add_column(0, "id", strings_of(spell_ids(ids)))
    write_articles(paths.CORPUS, articles.append_column("link", corpus.references["link"]), order)
    rows = corpus.rows.drop_columns(list(fields)).take(arrow_of(order))

    wordless = corpus.rows["row"].take(arrow_of(np.setdiff1d(np.arange(len(names)), order)))
    skipped = corpus.skipped + [{"row": row, "reason": "no words"} for row in wordless.to_pylist()]
    print(account_of(len(rows), corpus.columns, skipped), file=sys.stderr)
    public: dict[str, Any] = {
        "corpus": paths.corpus_name(source["path"]),
        "rows": len(rows),
        "columns": corpus.columns,
        "fill": corpus.fill,
        "merged_labels": corpus.merged_labels,
    }
    private = {"agencies": corpus.agencies, "skipped": skipped, "places": rows["row"].to_pylist()}
    if corrections:
        own_ids = corpus.references["id"].take(arrow_of(order)).to_pylist()
        found = read_corrections(corrections, labels, own_ids, source.get("classes"))
        labels = replace(labels, corrections=found.chosen)
        lists = audit_corrections(labels, private["places"])
        lists["unknown"] = [line._asdict() for line in found.unknown]
        private["corrections"] = lists
        public["corrections"] = {kind: len(lists[kind]) for kind in lists} | {"blank": found.blank}
        print(account_of_corrections(lists, found.blank), file=sys.stderr)
    storage.save(paths.LABELS, _with_dates_and_subsets(replace(labels, scheme=corpus.scheme), rows))
    write_json(paths.INTAKE, {"public": public, "private": private})


def _with_dates_and_subsets(labels: Labels, rows: pa.Table) -> Labels:
    if "date" in rows.column_names:
        seconds = rows["date"].cast(pa.int64()).to_pylist()
        labels = replace(labels, dates=np.array([NO_DATE if s is None else s for s in seconds]))
    if "split" in rows.column_names:
        labels = replace(
            labels, given=np.array(list(map(SUBSETS.index, rows["split"].to_pylist())))
        )
    return labels
