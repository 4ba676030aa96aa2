"""Bring a public corpus into the study. DVC will not start a stage whose input is missing."""

import shutil

from tarazu.files import replacing, write_text
from tarazu.study import paths
from tarazu.study.params import Params


def run(params: Params) -> None:
    downloads = params["corpus"]["download"]
    shutil.rmtree(paths.DOWNLOADS, ignore_errors=True)  # those of another corpus
    for entry in downloads:
        from tarazu.corpus.download import download

        source = download(**entry)
        with replacing(paths.DOWNLOADS / entry["file"]) as scratch:
            shutil.copyfile(source, scratch)
    write_text(paths.FETCHED, "".join(f"{e['sha256']}  {e['file']}\n" for e in downloads))
