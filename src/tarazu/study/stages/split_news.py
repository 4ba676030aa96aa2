"""Split the articles into training, validation and test rows, and write the audit."""

from tarazu import storage
from tarazu.corpus.audit import audit_classes, audit_duplicates
from tarazu.corpus.split import Labels, split_rows
from tarazu.errors import naming
from tarazu.files import read_json, write_json
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    labels, intake = storage.load(paths.LABELS, Labels), read_json(paths.INTAKE)
    shares = params["split"]
    with naming(intake["corpus"]):
        split = split_rows(labels, params["seed"], shares["validation"], shares["test"])
    storage.save(paths.NEWS_SPLIT, split)
    duplicates = audit_duplicates(split, intake.pop("places"))
    write_json(paths.AUDIT, intake | audit_classes(split) | {"duplicates": duplicates})
