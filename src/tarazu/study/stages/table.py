"""Make the svm study's table, or read the user's."""

import sys
from pathlib import Path

from tarazu import storage
from tarazu.corpus.table import identify_table
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    settings = dict(params["table"])
    if settings.pop("source") == "file":
        from tarazu.corpus.numeric import read_numeric_table
        from tarazu.corpus.records import listing

        values, y, classes, names = read_numeric_table(Path(settings.pop("path")), **settings)
        read = f"Read {len(y):,} rows of {listing(names)}. The positive class is {classes[1]!r}."
        print(read, file=sys.stderr)
    else:
        from sklearn.datasets import make_classification

        del settings["path"]
        (values, y), classes = make_classification(**settings), ("0", "1")
    storage.save(paths.TABLE, identify_table(values, y, classes))
