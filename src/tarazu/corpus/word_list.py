"""A user's list of words, such as stop words."""

from pathlib import Path

from tarazu.corpus.decoding import read_document


def read_word_list(path: Path) -> list[str]:
    with path.open("rb") as file:
        return read_document(file, str(path)).splitlines()
