"""The parts that words can play in the rules of joining.py, as integers to test many at once."""

from collections.abc import Collection, Mapping
from itertools import chain, repeat

import numpy as np

from tarazu.arrays import Ints, find_sorted
from tarazu.text.affixes import (
    AFTER_VOWEL,
    COMPARATIVES,
    PARTICLES,
    PLURALS,
    POSSESSIVES,
    VERB_PREFIXES,
)
from tarazu.text.spelling import LETTER_NAMES

# A role's low bits. The last three are for the parts of compounds, such as گفت, وگو and گو.
LETTER, PREFIX, PARTICLE, AND, ENDING, FIRST, SECOND, AFTER_AND = (1 << bit for bit in range(8))
DETACHED_ENDINGS = PLURALS | COMPARATIVES | POSSESSIVES | AFTER_VOWEL | {"ی"}

# دانش آموزان is a compound because دانش‌آموز is. These follow a base of three letters or more,
_ENDINGS = ("", "ان", "انی", "ی", *sorted(PLURALS))
# and these take the place of its final ه.
_AFTER_HEH = ("گان", "گی")
_SHORTEST_BASE = 3


class Roles:
    """Built from `Lexicon.compounds`. A role's higher bits tell its word from every other."""

    def __init__(self, compounds: Mapping[str, str]) -> None:
        pairs = [(first, second) for first, parts in compounds.items() for second in parts.split()]
        row_of = {second: row for row, second in enumerate(dict.fromkeys(s for _, s in pairs))}
        forms = list(chain.from_iterable(map(_forms, row_of)))
        after_and = [form[1:] for form in forms if form[0] == "و"]
        by_bit = LETTER_NAMES.split("|"), VERB_PREFIXES, PARTICLES, ["و"], DETACHED_ENDINGS
        self._roles: dict[str, int] = {}
        for bit, words in enumerate([*by_bit, compounds, forms, after_and]):
            for word in words:
                self._roles[word] = self._roles.get(word, len(self._roles) << 8) | 1 << bit
        seconds = self.of(forms).reshape(len(row_of), len(_ENDINGS) + len(_AFTER_HEH))
        firsts = self.of([first for first, _ in pairs])[:, None]
        self._pairs = np.sort(_paired(firsts, seconds[[row_of[s] for _, s in pairs]]), axis=None)

    def of(self, words: Collection[str]) -> Ints:
        """(n,) int32 roles of closed-up words. Most have none, which is 0."""
        return np.fromiter(map(self._roles.get, words, repeat(0)), np.int32, len(words))

    def compounds(self, firsts: Ints, seconds: Ints) -> Ints:
        """The positions at which words with these roles (n,) make a compound."""
        return find_sorted(self._pairs, _paired(firsts, seconds))[0]


def _paired(firsts: Ints, seconds: Ints) -> Ints:
    return firsts * np.int64(2**32) + seconds


def _forms(part: str) -> list[str]:
    """`part` with each ending, or as it is where it takes none."""
    stem = part.removesuffix("ه")
    endings = _ENDINGS if len(part) >= _SHORTEST_BASE else [""] * len(_ENDINGS)
    takes_g = stem != part and len(stem) >= _SHORTEST_BASE
    others = [stem + ending if takes_g else part for ending in _AFTER_HEH]
    return [part + ending for ending in endings] + others
