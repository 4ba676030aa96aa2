"""hazm's word lists, read from its installed files: importing it takes seconds."""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tarazu.text.lexicon import Lexicon
from tarazu.text.spelling import HALF_SPACE


@cache
def hazm_lexicon() -> Lexicon:
    suffixes = runpy.run_path(str(_file("constants.py")))["SUFFIXES"] | {HALF_SPACE + "ا"}
    words: dict[str, int] = {}
    for line in _lines("words.dat"):
        word, frequency, _ = line.split("\t")
        # Some words are listed again with a frequency of 0.
        if frequency != "0" or word not in words:
            words[word] = int(frequency)
    # A lemma is one token, so it may hold no space.
    verbs = [verb.split(" یا ")[0].replace(" ", "") for verb in _lines("verbs.dat")]
    return Lexicon.of(words, verbs, suffixes)


def hazm_stop_words() -> list[str]:
    return _lines("stopwords.dat")


def _lines(name: str) -> list[str]:
    return _file(f"data/{name}").read_text(encoding="utf-8").splitlines()


def _file(name: str) -> Path:
    package = find_spec("hazm")
    assert package and package.origin, "hazm is a dependency"
    return Path(package.origin).parent / name
