"""Split the articles into training, validation and test rows, and write the audit."""

from tarazu.rows.audit import audit_classes, audit_duplicates
from tarazu.rows.split import Labels, split_rows
from tarazu.runtime import storage
from tarazu.runtime.errors import naming
from tarazu.runtime.files import read_json, write_json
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
