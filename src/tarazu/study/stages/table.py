"""Make the svm study's table, or read the user's."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from tarazu import storage
from tarazu.corpus.scheme import LabelScheme
from tarazu.corpus.table import identify_table
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    settings = params["table"]
    if settings["source"] == "file":
        from tarazu.corpus.numeric import read_numeric_table

        path, tell = Path(settings["path"]), partial(print, file=sys.stderr)
        choices = settings["label"], settings["features"], settings.get("decimal")
        table = identify_table(*read_numeric_table(path, *choices, tell), source=path.name)
        table = replace(table, labels=replace(table.labels, scheme=LabelScheme(settings["label"])))
    else:
        from sklearn.datasets import make_classification

        arguments = {key: settings[key] for key in settings.keys() - {"source", "path"}}
        values, y = make_classification(**arguments)
        table = identify_table(values, y, ("0", "1"))
    storage.save(paths.TABLE, table)
