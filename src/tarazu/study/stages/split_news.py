"""Split the articles into training, validation and test rows, and write the audit."""

import sys

from tarazu import storage
from tarazu.corpus.audit import audit_split, count_rows, duplicate_sets
from tarazu.corpus.split import Labels, split_as_given, split_by_time, split_rows, with_train_share
from tarazu.errors import naming
from tarazu.evaluation.corrected import changed_labels
from tarazu.files import read_json, write_csv, write_json
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    labels, intake = storage.load(paths.LABELS, Labels), read_json(paths.INTAKE)
    settings, seed = params["split"], params["seed"]
    validation, test = settings["validation"], settings["test"]
    with naming(intake["public"]["corpus"]):
        if settings["method"] == "time":
            split = split_by_time(labels, validation, test)
        elif settings["method"] == "given":
            split = split_as_given(labels, seed, validation)
        else:
            split = split_rows(labels, seed, validation, test, settings["folds"])
    if settings["train_share"] < 1:
        split = with_train_share(split, settings["train_share"], seed)
    storage.save(paths.NEWS_SPLIT, split)

    rows = intake["private"]
    rows["duplicates"] = duplicate_sets(split, rows.pop("places"))
    audit = (
        intake["public"] | {"method": settings["method"]} | audit_split(split) | count_rows(rows)
    )
    write_json(paths.AUDIT, audit)
    write_csv(paths.CORRECTED_LABELS, [("id", "label"), *changed_labels(labels).items()])
    write_json(paths.AUDIT_ROWS, rows)
    if crossing := audit["duplicates"]["crossing_split"]:
        where = f"{paths.AUDIT_ROWS} lists them"
        print(f"{crossing:,} sets of duplicates cross the given split: {where}.", file=sys.stderr)
