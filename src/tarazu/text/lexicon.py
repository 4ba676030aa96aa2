"""What is known about Persian words: their standard spellings, stems and lemmas."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from tarazu.runtime.storage import stored
from tarazu.text.affixes import (
    AFTER_VOWEL,
    ATTACHED,
    COMPARATIVES,
    PLURALS,
    POSSESSIVES,
    VERB_PREFIX,
    attach,
    conjugate,
    with_half_space,
)
from tarazu.text.spelling import HALF_SPACE, close_up, fold_letters, is_persian
from tarazu.text.word_table import WordTable

_ENDINGS = PLURALS | COMPARATIVES | POSSESSIVES | AFTER_VOWEL | ATTACHED
_PERFECT = re.compile("(.+ه)(ام|ایم|اید|اند)")
# No Persian word is longer, so none is worth taking apart.
_LONGEST_WORD = 40
# Shorter words turn up by chance inside foreign names.
_SHORTEST_PART = 3


@stored("lexicon")
@dataclass(frozen=True, eq=False)
class Lexicon:
    """Tables over folded words.

    Attributes:
        spellings: A closed-up word in common use -> its standard spelling, or "" for the same.
        compounds: The first part of common compounds -> their second parts, between spaces.
        lemmas: A dictionary word -> "", and a verb form -> its verb's position in `verbs`.
        verbs: Each verb as "past root#present root".
        suffixes: What the stemmer removes, longest first.
    """

    spellings: WordTable
    compounds: WordTable
    lemmas: WordTable
    verbs: tuple[str, ...]
    suffixes: tuple[str, ...]

    @classmethod
    def of(
        cls, words: Mapping[str, int], verbs: Sequence[str] = (), suffixes: Iterable[str] = ()
    ) -> Self:
        """Make the tables. `words` maps each to its frequency, which is 0 if it is out of use."""
        by_frequency = sorted(words, key=words.__getitem__, reverse=True)
        folded = fold_letters("\n".join(by_frequency)).splitlines()
        n_common = sum(frequency > 0 for frequency in words.values())
        common = folded[:n_common]
        verbs = fold_letters("\n".join(verbs)).splitlines()
        lemmas: dict[str, str] = {}
        # Of two verbs that share a form, the first has it.
        for position, verb in reversed(list(enumerate(verbs))):
            lemmas |= dict.fromkeys(conjugate(verb), str(position))
        lemmas |= dict.fromkeys(folded, "")
        return cls(
            WordTable.of(_spellings(common, [w for w in folded[n_common:] if HALF_SPACE in w])),
            WordTable.of(_compounds(common)),
            WordTable.of(lemmas),
            tuple(verbs),
            tuple(sorted(suffixes, key=lambda suffix: (-len(suffix), suffix))),
        )

    def stem(self, word: str) -> str:
        """As `hazm.Stemmer.stem`."""
        if word.endswith(self.suffixes):
            for suffix in self.suffixes:
                if word.endswith(suffix) and (len(suffix) > 1 or len(word) > 3):
                    return word.removesuffix(suffix).removesuffix(HALF_SPACE)
        return word

    def lemma(self, word: str) -> str:
        """As `hazm.Lemmatizer.lemmatize`."""
        verb = self.lemmas.get(word)
        if verb is not None:
            return self.verbs[int(verb)] if verb else word
        stem = self.stem(word)
        return stem if stem and self.lemmas.get(stem) == "" else word

    def respell(self, word: str) -> str:
        """A closed-up word with its half-spaces put back. How it was typed plays no part."""
        if not is_persian(word) or len(word) > _LONGEST_WORD:
            return word
        if spelling := self._inflected(word):
            return spelling
        if self.lemmas.get(word) is not None:
            return word
        return self._two_words(word) or self._unknown_with_ending(word)

    def is_common(self, word: str) -> bool:
        return self.spellings.get(word) is not None

    def verb_form(self, word: str) -> str | None:
        """The spelling of a closed-up verb form that takes a half-space, or None."""
        particle, form = "", word
        if prefix := VERB_PREFIX.match(word):
            particle, form = prefix[1], prefix[2] + HALF_SPACE + word[prefix.end() :]
        if perfect := _PERFECT.fullmatch(form):
            form = perfect[1] + HALF_SPACE + perfect[2]
        return particle + form if form != word and self.lemmas.get(form) is not None else None

    def _inflected(self, word: str, most_endings: int = 2) -> str | None:
        """The spelling of a common word or a verb, with any endings."""
        if (spelling := self.spellings.get(word)) is not None:
            return spelling or word
        if most_endings == 2 and (verb := self.verb_form(word)):
            return verb
        if most_endings:
            for base, ending in _endings(word):
                if spelling := self._inflected(base, most_endings - 1):
                    return attach(spelling, ending)
        return None

    def _two_words(self, word: str) -> str | None:
        for cut in range(len(word) - _SHORTEST_PART, _SHORTEST_PART - 1, -1):
            first = self._inflected(word[:cut], 0)
            if first and (second := self._inflected(word[cut:], 1)):
                return with_half_space(first, second)
        return None

    def _unknown_with_ending(self, word: str) -> str:
        for base, ending in _endings(word):
            if ending in PLURALS and len(base) >= _SHORTEST_PART:
                return attach(base, ending)
        return word


def _endings(word: str) -> Iterator[tuple[str, str]]:
    """Each way to read `word` as a base and an ending, the longest ending first."""
    for length in range(min(len(word) - 2, 6), 0, -1):
        if (ending := word[-length:]) in _ENDINGS:
            base = word[:-length].removesuffix(HALF_SPACE)
            if ending in ("گان", "گی"):
                yield base + "ه", ending
            elif ending in AFTER_VOWEL:
                if base.endswith(("ه", "ی")):
                    yield base, ending
            elif ending in PLURALS or len(base) >= _SHORTEST_PART:
                yield base, ending


def _spellings(common: list[str], rare: list[str]) -> dict[str, str]:
    """Where two words close up alike, the earlier one is the standard."""
    spellings: dict[str, str] = {}
    words = common + rare
    for closed, word in zip(close_up("\n".join(words)).splitlines(), words, strict=True):
        standard = spellings.setdefault(closed, word)
        # The hamza's seat varies: مسئول and مسوول, مسئله and مساله, ارائه and ارایه.
        if "ئ" in closed[2:]:
            for seat in "و" if "ئو" in closed else "ای":
                spellings.setdefault(closed.replace("ئ", seat), standard)
    return {closed: "" if word == closed else word for closed, word in spellings.items()}


def _compounds(words: list[str]) -> dict[str, str]:
    seconds: dict[str, list[str]] = {}
    for word in words:
        first, _, second = word.partition(HALF_SPACE)
        if first and second and second not in _ENDINGS:
            seconds.setdefault(first, []).append(second.replace(HALF_SPACE, ""))
    return {first: " ".join(parts) for first, parts in seconds.items()}
