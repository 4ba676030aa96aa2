"""Rules that span two words, run on the stream of ids: می رود, کتاب ها and دانش آموز."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tarazu.arrays import Ints
from tarazu.text.affixes import COMPARATIVES, PLURALS, POSSESSIVES, VERB_PREFIX
from tarazu.text.lexicon import Lexicon
from tarazu.text.roles import (
    AFTER_AND,
    AND,
    DETACHED_ENDINGS,
    ENDING,
    FIRST,
    LETTER,
    PARTICLE,
    PREFIX,
    SECOND,
)
from tarazu.text.spelling import FIRST_EDITION, HALF_SPACE, close_up, is_persian
from tarazu.text.word_ids import WordIds

_SHORTEST_BASE = 3
_MOST_LETTERS = 6


def join_parts(ids: Ints, roles: Ints, word_ids: WordIds, lexicon: Lexicon, edition: int) -> Ints:
    """`ids` (n,), which end in END and have `roles` (n,), with words typed in parts closed up."""
    stream = _Stream(ids.copy(), roles, word_ids, lexicon)
    if edition > FIRST_EDITION:
        _join_letter_names(stream)
    _join_verb_prefixes(stream, lexicon)
    _join_particles(stream, lexicon)
    _join_compounds(stream, lexicon)
    # Twice, for بزرگ تر ها.
    if _join_endings(stream):
        _join_endings(stream)
    return stream.ids


class _Stream:
    """Word ids, with their roles, in which neighbours can be joined."""

    def __init__(self, ids: Ints, roles: Ints, word_ids: WordIds, lexicon: Lexicon) -> None:
        self.ids, self.roles, self.word_ids, self.lexicon = ids, roles, word_ids, lexicon

    def find(self, role: int) -> Ints:
        """The places of the words that have `role`."""
        return (self.roles & role != 0).nonzero()[0]

    def find_pair(self, first: int, second: int) -> Ints:
        """The places of the words that have the role `first`, where the next has `second`."""
        places = self.find(first)
        return places[self.roles[1:].take(places) & second != 0]

    def at(self, places: Ints) -> list[str]:
        """The word at each place."""
        return self.word_ids.words(self.ids.take(places).tolist())

    def passing(self, places: Ints, rule: Callable[[str, str], bool]) -> Ints:
        """The places at which the word and the next pass `rule`."""
        if not len(places):
            return places
        passes = map(rule, self.at(places), self.at(places + 1))
        return places[np.fromiter(passes, bool, len(places))]

    def join(self, places: Ints) -> bool:
        """Join the word at each place to the next. Of pairs that overlap, the first wins."""
        if not len(places):
            return False
        places = np.concatenate([places[:1], places[1:][places[1:] > places[:-1] + 1]])
        joined = list(map(_joined, self.at(places), self.at(places + 1)))
        self.ids[places] = self.word_ids.of(joined)
        self.roles[places] = self.lexicon.roles.of(joined)
        keep = np.ones(len(self.ids), bool)
        keep[places + 1] = False
        self.ids, self.roles = self.ids[keep], self.roles[keep]
        return True


@lru_cache(1 << 16)
def _joined(first: str, second: str) -> str:
    return close_up(first + HALF_SPACE + second)


def _join_letter_names(stream: _Stream) -> None:
    """Close up three to six in a row, as in بی بی سی. Two may be ordinary words."""
    links = stream.find_pair(LETTER, LETTER)
    if len(links) < 2:
        return
    # سی ام دی is a date.
    links = stream.passing(links, lambda *pair: pair != ("سی", "ام"))
    starts = np.flatnonzero(np.diff(links, prepend=-2) > 1)
    n_links = np.diff(starts, append=len(links))
    wanted = (n_links >= 2) & (n_links < _MOST_LETTERS)
    firsts, n_links = links[starts[wanted]], n_links[wanted]
    while stream.join(firsts):
        firsts, n_links = (firsts - np.arange(len(firsts)))[n_links > 1], n_links[n_links > 1] - 1


def _join_verb_prefixes(stream: _Stream, lexicon: Lexicon) -> None:
    def is_verb(prefix: str, word: str) -> bool:
        # می is also May and wine. A word that the lexicon lacks is most often a spoken verb form.
        if not is_persian(word) or VERB_PREFIX.fullmatch(word):
            return False
        return bool(lexicon.verb_form(prefix + word)) or not lexicon.common(word)

    stream.join(stream.passing(stream.find(PREFIX), is_verb))


def _join_particles(stream: _Stream, lexicon: Lexicon) -> None:
    def is_verb(word: str) -> bool:
        form = lexicon.verb_form(word)
        return form is not None and lexicon.respell(word) == form

    places = stream.find(PARTICLE)
    following = stream.ids.take(places + 1)
    words = stream.word_ids.words(set(following.tolist()))
    if verbs := [word for word in words if word.startswith(("می", "نمی")) and is_verb(word)]:
        stream.join(places[np.isin(following, stream.word_ids.of(verbs))])


def _join_compounds(stream: _Stream, lexicon: Lexicon) -> None:
    def compounds(firsts: Ints, seconds: Ints) -> Ints:
        return firsts.take(lexicon.roles.compounds(stream.roles.take(firsts), seconds))

    # گفت و گو first becomes گفت وگو, which is then joined like any compound.
    if len(ands := stream.find_pair(AND, AFTER_AND)):
        seconds = lexicon.roles.of(["و" + last for last in stream.at(ands + 1)])
        stream.join(compounds(ands - 1, seconds) + 1)
    firsts = stream.find_pair(FIRST, SECOND)
    stream.join(compounds(firsts, stream.roles.take(firsts + 1)))


def _join_endings(stream: _Stream) -> bool:
    return stream.join(stream.passing(stream.find(ENDING) - 1, _takes_ending))


@lru_cache(1 << 16)
def _takes_ending(word: str, ending: str) -> bool:
    if not is_persian(word) or word in DETACHED_ENDINGS:
        return False
    if ending in PLURALS or ending in COMPARATIVES:
        return len(word) >= 2
    # After a preposition these are words: در شان, به ای.
    if len(word) < _SHORTEST_BASE:
        return False
    if ending == "ی":
        return word.endswith(("ه", "ها"))
    return ending in POSSESSIVES or word.endswith(("ه", "ی"))
