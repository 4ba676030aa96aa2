"""hazm's word lists, read from its installed files: importing it takes seconds."""

import runpy
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from tarazu.text.lexicon import Lexicon
from tarazu.text.spelling import HALF_SPACE


@cache
def hazm_lexicon() -> Lexicon:
    suffixes = runpy.run_path(str(_file("constants.py")))["SUFFIXES"] | {HALF_SPACE + "ا"}
    rows = (line.split("\t") for line in _lines("words.dat"))
    words = {row[0]: int(row[1]) for row in rows if len(row) == 3}
    # A lemma is one token, so it may hold no space.
    verbs = [verb.split(" یا ")[0].replace(" ", "") for verb in _lines("verbs.dat")]
    return Lexicon.of(words, verbs, suffixes)


def hazm_stop_words() -> list[str]:
    return _lines("stopwords.dat")


def _lines(name: str) -> list[str]:
    return _file(f"data/{name}").read_text(encoding="utf-8").splitlines()


def _file(name: str) -> Path:
    return Path(str(distribution("hazm").locate_file(f"hazm/{name}")))
