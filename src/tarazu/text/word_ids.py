"""Numbers for the words of one batch, most of which a tokenizer knows already."""

from collections.abc import Iterable

from tarazu.text.spelling import LINE_END, MARKS

# A mark's id is as `Documents.marks` has it. END closes a run of words, and no word has the id 0.
NON_WORDS = ["", *MARKS, LINE_END]
END, FIRST_WORD = len(NON_WORDS) - 1, len(NON_WORDS)


class WordIds(dict[str, int]):
    """The known words keep their ids, and each other takes the next, with no copy of the known.

    Attributes:
        known: NON_WORDS, then the known words.
        new: The others, in the order met.
    """

    def __init__(self, known: list[str], known_ids: dict[str, int]) -> None:
        self.known, self.known_ids, self.new = known, known_ids, list[str]()

    def of(self, words: Iterable[str]) -> list[int]:
        """The id of each word."""
        known = self.known_ids.get
        return [known(word) or self[word] for word in words]

    def words(self, ids: Iterable[int]) -> list[str]:
        """The word of each id."""
        known, new, count = self.known, self.new, len(self.known)
        return [known[id_] if id_ < count else new[id_ - count] for id_ in ids]

    def __missing__(self, word: str) -> int:
        self[word] = id_ = len(self.known) + len(self.new)
        self.new.append(word)
        return id_
