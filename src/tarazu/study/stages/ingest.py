"""Read the corpus, give each article an id, and find its duplicates."""

import sys
from pathlib import Path

import pyarrow.parquet as pq

from tarazu import storage
from tarazu.corpus.account import account_of
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.read import read_articles
from tarazu.files import replacing, write_json
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    source = params["corpus"]
    path = Path(source["path"])
    corpus = read_articles(path, source["text"], source["label"], source["label_level"])
    similarity = params["split"]["duplicate_similarity"]
    articles, labels, wordless = identify_articles(corpus.rows, similarity)

    with replacing(paths.CORPUS) as scratch:
        pq.write_table(articles, scratch, use_dictionary=False, write_statistics=False)
    storage.save(paths.LABELS, labels)
    skipped = corpus.skipped + [{"row": row, "reason": "no words"} for row in wordless]
    print(account_of(len(articles), corpus.columns, skipped), file=sys.stderr)
    intake = {
        "corpus": paths.corpus_name(source["path"]),
        "rows": len(articles),
        "columns": corpus.columns,
        "fill": corpus.fill,
        "agencies": corpus.agencies,
        "merged_labels": corpus.merged_labels,
        "skipped": skipped,
        "places": articles["row"].to_pylist(),
    }
    write_json(paths.INTAKE, intake)
