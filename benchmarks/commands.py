"""The command line, from start to finish."""

import json
import shutil
from collections.abc import Iterator
from functools import partial

import corpora
from clone import fresh_clone
from timing import Comparison

import tarazu


def comparisons() -> Iterator[Comparison]:
    with fresh_clone() as clone:
        yield clone.budget("`tarazu --help`", ("tarazu", "--help"), None)
        yield clone.budget("`tarazu --version`", ("tarazu", "--version"), None)
        yield clone.budget("`tarazu check`", ("tarazu", "check"), None)
        remove = partial(shutil.rmtree, clone.path / "new", ignore_errors=True)
        yield clone.budget("`tarazu init`", ("tarazu", "init", "new"), None, prepare=remove)
        texts, labels = corpora.texts("isna")
        tarazu.NewsClassifier().fit(texts, labels).save(clone.path / "isna.tarazu")
        predict = "tarazu", "predict", "--model", "isna.tarazu"
        (clone.path / "one.jsonl").write_text(json.dumps({"text": texts[0]}))
        yield clone.budget("`tarazu predict`, one article", (*predict, "one.jsonl"), 2)
        explain = *predict, "--explain", "one.jsonl"
        yield clone.budget("`tarazu predict --explain`, one article", explain, None)
        folder = *predict, corpora.path("isna")
        yield clone.budget("`tarazu predict`, ISNA's 7,500 files", folder, None, repeats=2)
