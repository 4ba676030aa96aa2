"""The real corpora, from the folder that TARAZU_DATA names."""

import os
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd

import tarazu

PLACES = {"asriran": "asriran/out.jsonl", "sib200": "sib200", "isna": "isna"}
_scratch = tempfile.TemporaryDirectory()


class MissingCorpus(Exception):
    pass


@cache
def path(name: str) -> Path:
    folder = Path(os.environ.get("TARAZU_DATA", "")).resolve()
    if (folder / PLACES[name]).exists():
        return folder / PLACES[name]
    if (folder / f"{name}.tar.gz").exists():
        with tarfile.open(folder / f"{name}.tar.gz") as archive:
            archive.extractall(_scratch.name, filter="data")
        return Path(_scratch.name, name)
    raise MissingCorpus(f"TARAZU_DATA must name a folder that holds {PLACES[name]}")


@cache
def texts(name: str) -> tuple[list[str], list[str]]:
    """Raw strings, and their labels."""
    parts = ["train.tsv", "dev.tsv", "test.tsv"] if name == "sib200" else [""]
    corpus = pd.concat(tarazu.read_corpus(path(name) / part) for part in parts)
    return corpus["text"].tolist(), corpus["label"].tolist()
