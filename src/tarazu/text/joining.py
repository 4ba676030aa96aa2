"""Rules that span two words, run on the stream of ids: می رود, کتاب ها and دانش آموز."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, Mask, find_sorted
from tarazu.strings import bytes_of, strings_of
from tarazu.text.affixes import (
    AFTER_VOWEL,
    COMPARATIVES,
    PARTICLES,
    PLURALS,
    POSSESSIVES,
    VERB_PREFIX,
    VERB_PREFIXES,
)
from tarazu.text.compounds import keys_of
from tarazu.text.keys import byte_keys, combine_keys
from tarazu.text.lexicon import Lexicon
from tarazu.text.spelling import FIRST_EDITION, HALF_SPACE, LETTER_NAMES, close_up, is_persian

_DETACHED = PLURALS | COMPARATIVES | POSSESSIVES | AFTER_VOWEL | {"ی"}
_SHORTEST_BASE = 3
_MOST_LETTERS = 6

# A word's roles in the rules, as bits. The lexicon has the words of the last two.
_LETTER, _PREFIX, _PARTICLE, _AND, _ENDING, _FIRST, _SECOND = (1 << bit for bit in range(7))
_WORDS_BY_ROLE = LETTER_NAMES.split("|"), VERB_PREFIXES, PARTICLES, ["و"], _DETACHED


class Vocabulary:
    """A batch's folded words, which grow as parts are joined.

    With no lexicon, words are as they were typed, and none is joined.

    Attributes:
        arrays: The words in turn, each with a space after it.
        keys: Their `byte_keys`.
    """

    def __init__(self, spaced: pa.Array, lexicon: Lexicon | None) -> None:
        self.lexicon, self.joined_ids, self.arrays = lexicon, dict[str, int](), [spaced]
        self.words = str(bytes_of(spaced)[0].data, "utf-8").split()
        self.keys = byte_keys(spaced)
        self.roles = self._roles_of(self.keys)

    def join_parts(self, ids: Ints, edition: int) -> Ints:
        """`ids`, which end in a mark, with the words that were typed in parts closed up."""
        if self.lexicon is None:
            return ids
        stream = _Stream(self, ids, self.roles.take(ids))
        if edition > FIRST_EDITION:
            _join_letter_names(stream)
        _join_verb_prefixes(stream, self.lexicon)
        _join_particles(stream, self.lexicon)
        _join_compounds(stream, self.lexicon)
        # Twice, for بزرگ تر ها.
        if _join_endings(stream):
            _join_endings(stream)
        return stream.ids

    def ids_of_joined(self, joined: list[str]) -> list[int]:
        """Their ids, which are new where no rule has made that word before."""
        if new := [word for word in dict.fromkeys(joined) if word not in self.joined_ids]:
            self.joined_ids.update((word, len(self.words) + at) for at, word in enumerate(new))
            self.words += new
            self.arrays.append(strings_of(word + " " for word in new))
            keys = byte_keys(self.arrays[-1])
            self.keys = np.concatenate([self.keys, keys])
            self.roles = np.concatenate([self.roles, self._roles_of(keys)])
        return list(map(self.joined_ids.__getitem__, joined))

    def _roles_of(self, keys: Ints) -> Ints:
        own = np.zeros(len(keys), np.uint8)
        if self.lexicon is not None:
            table, roles = _roles(self.lexicon)
            found, places = find_sorted(table, keys)
            own[found] = roles.take(places)
        return own


@lru_cache(4)
def _roles(lexicon: Lexicon) -> tuple[Ints, Ints]:
    """The ascending keys of the words that have a role, and their roles."""
    by_role = [*map(keys_of, _WORDS_BY_ROLE), *lexicon.compound_keys[:2]]
    keys, places = np.unique(np.concatenate(by_role), return_inverse=True)
    roles = np.zeros(len(keys), np.uint8)
    for bit, own in enumerate(np.split(places, np.cumsum(list(map(len, by_role))))):
        roles[own] |= 1 << bit
    return keys, roles


class _Stream:
    """Word ids, with their roles, in which neighbours can be joined."""

    def __init__(self, vocabulary: Vocabulary, ids: Ints, roles: Ints) -> None:
        self.vocabulary, self.ids, self.roles = vocabulary, ids, roles

    def find(self, role: int) -> Ints:
        """The places of the words that have `role`."""
        return (self.roles & role != 0).nonzero()[0]

    def at(self, places: Ints) -> list[str]:
        """The word at each place."""
        return list(map(self.vocabulary.words.__getitem__, self.ids.take(places).tolist()))

    def keys_at(self, places: Ints) -> Ints:
        return self.vocabulary.keys.take(self.ids.take(places))

    def test(self, places: Ints, rule: Callable[[str, str], bool]) -> Mask:
        """Whether the word at each place and the next pass `rule`."""
        return np.fromiter(map(rule, self.at(places), self.at(places + 1)), bool, len(places))

    def join(self, places: Ints) -> bool:
        """Join the word at each place to the next. Of pairs that overlap, the first wins."""
        if not len(places):
            return False
        places = np.concatenate([places[:1], places[1:][places[1:] > places[:-1] + 1]])
        joined = list(map(_joined, self.at(places), self.at(places + 1)))
        self.ids[places] = self.vocabulary.ids_of_joined(joined)
        self.roles[places] = self.vocabulary.roles.take(self.ids.take(places))
        keep = np.ones(len(self.ids), bool)
        keep[places + 1] = False
        self.ids, self.roles = self.ids[keep], self.roles[keep]
        return True


@lru_cache(1 << 16)
def _joined(first: str, second: str) -> str:
    return close_up(first + HALF_SPACE + second)


def _join_letter_names(stream: _Stream) -> None:
    """Close up three to six in a row, as in بی بی سی. Two may be ordinary words."""
    places = stream.find(_LETTER)
    if not (places[2:] == places[:-2] + 2).any():
        return
    links = places[:-1][np.diff(places) == 1]
    # سی ام دی is a date.
    links = links[~stream.test(links, lambda *pair: pair == ("سی", "ام"))]
    starts = np.flatnonzero(np.diff(links, prepend=-2) > 1)
    n_links = np.diff(starts, append=len(links))
    wanted = (n_links >= 2) & (n_links < _MOST_LETTERS)
    firsts, n_links = links[starts[wanted]], n_links[wanted]
    while stream.join(firsts):
        firsts, n_links = (firsts - np.arange(len(firsts)))[n_links > 1], n_links[n_links > 1] - 1


def _join_verb_prefixes(stream: _Stream, lexicon: Lexicon) -> None:
    @cache
    def is_verb(prefix: str, word: str) -> bool:
        # می is also May and wine. A word that the lexicon lacks is most often a spoken verb form.
        if not is_persian(word) or VERB_PREFIX.fullmatch(word):
            return False
        return bool(lexicon.verb_form(prefix + word)) or not lexicon.common(word)

    places = stream.find(_PREFIX)
    stream.join(places[stream.test(places, is_verb)])


def _join_particles(stream: _Stream, lexicon: Lexicon) -> None:
    def is_verb(word: str) -> bool:
        form = lexicon.verb_form(word) if word.startswith(("می", "نمی")) else None
        return form is not None and lexicon.respell(word) == form

    places = stream.find(_PARTICLE)
    following = stream.at(places + 1)
    if verbs := set(filter(is_verb, set(following))):
        stream.join(places[np.fromiter(map(verbs.__contains__, following), bool)])


def _join_compounds(stream: _Stream, lexicon: Lexicon) -> None:
    def compounds(firsts: Ints, seconds: Ints) -> Ints:
        pairs = combine_keys(stream.keys_at(firsts), seconds)
        return firsts[find_sorted(lexicon.compound_keys.pairs, pairs)[0]]

    # گفت و گو first becomes گفت وگو, which is then joined like any compound.
    firsts = stream.find(_AND) - 1
    firsts = firsts[stream.roles.take(firsts) & _FIRST != 0]
    if len(firsts):
        stream.join(compounds(firsts, keys_of("و" + last for last in stream.at(firsts + 2))) + 1)
    firsts = stream.find(_FIRST)
    firsts = firsts[stream.roles.take(firsts + 1) & _SECOND != 0]
    stream.join(compounds(firsts, stream.keys_at(firsts + 1)))


def _join_endings(stream: _Stream) -> bool:
    places = stream.find(_ENDING) - 1
    return stream.join(places[stream.test(places, _takes_ending)])


@lru_cache(1 << 16)
def _takes_ending(word: str, ending: str) -> bool:
    if not is_persian(word) or word in _DETACHED:
        return False
    if ending in PLURALS or ending in COMPARATIVES:
        return len(word) >= 2
    # After a preposition these are words: در شان, به ای.
    if len(word) < _SHORTEST_BASE:
        return False
    if ending == "ی":
        return word.endswith(("ه", "ها"))
    return ending in POSSESSIVES or word.endswith(("ه", "ی"))
