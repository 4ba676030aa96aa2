"""Rules that span two words, run on the stream of ids: می رود, کتاب ها and دانش آموز."""

from collections.abc import Callable

import numpy as np

from tarazu.arrays import Ints, Mask
from tarazu.ragged import select
from tarazu.text.affixes import (
    AFTER_VOWEL,
    COMPARATIVES,
    PARTICLES,
    PLURALS,
    POSSESSIVES,
    VERB_PREFIX,
)
from tarazu.text.lexicon import Lexicon
from tarazu.text.spelling import FIRST_EDITION, HALF_SPACE, LETTER_NAMES, close_up, is_persian

_DETACHED = PLURALS | COMPARATIVES | POSSESSIVES | AFTER_VOWEL | {"ی"}
# دانش آموزان is joined because دانش‌آموز is.
_COMPOUND_ENDINGS = ("ان", "انی", "ی", "گان", "گی", *sorted(PLURALS))
_SHORTEST_BASE = 3
_MOST_LETTERS = 6


def join_parts(
    words: list[str], ids: Ints, offsets: Ints, lexicon: Lexicon, edition: int
) -> tuple[list[str], Ints, Ints]:
    """Close up the words that were typed in parts, within each run of folded `ids`."""
    stream = _Stream(words, ids, offsets)
    if edition > FIRST_EDITION:
        stream.split(lexicon.split_participle)
        _join_letter_names(stream)
    seconds = {w: parts.split() for w in stream.words if (parts := lexicon.compounds.get(w))}
    _join_verb_prefixes(stream, lexicon)
    _join_particles(stream, lexicon)
    _join_conjunctions(stream, seconds)
    _join_compounds(stream, seconds)
    # Twice, for بزرگ تر ها.
    if _join_endings(stream):
        _join_endings(stream)
    return stream.words, stream.ids, stream.offsets


class _Stream:
    """Runs of word ids in which neighbours can be joined. A pair is `first << 32 | second`."""

    def __init__(self, words: list[str], ids: Ints, offsets: Ints) -> None:
        self.words, self.ids, self.offsets = list(words), ids, offsets
        self.id_of = {word: position for position, word in enumerate(words)}

    def find(self, words: set[str] | frozenset[str]) -> Ints:
        """The places where one of `words` stands."""
        wanted = np.zeros(len(self.words), bool)
        wanted[[self.id_of[word] for word in words if word in self.id_of]] = True
        return np.flatnonzero(wanted.take(self.ids)) if wanted.any() else np.empty(0, np.intp)

    def with_next(self, places: Ints) -> Ints:
        """Those of `places` that have a next word in the same run."""
        is_last = np.zeros(len(self.ids) + 1, bool)
        is_last[self.offsets - 1] = True
        return places[~is_last[places]]

    def pairs(self, places: Ints, distance: int = 1) -> Ints:
        return self.ids[places].astype(np.int64) << 32 | self.ids[places + distance]

    def test(self, pairs: Ints, rule: Callable[[str, str], bool]) -> Mask:
        """Apply `rule` once to each distinct pair."""
        words, inverse = self._distinct(pairs)
        return np.array([rule(*pair) for pair in words], bool)[inverse]

    def join(self, places: Ints) -> bool:
        """Join the word at each place to the next. Of pairs that overlap, the first wins."""
        if not len(places):
            return False
        places = places[np.diff(places, prepend=-2) > 1]
        words, inverse = self._distinct(self.pairs(places))
        joined = close_up("\n".join(map(HALF_SPACE.join, words))).split("\n")
        joined_ids = [self.id_of.setdefault(word, len(self.id_of)) for word in joined]
        keep = np.ones(len(self.ids), bool)
        keep[places + 1] = False
        self.ids, self.offsets = select(self.ids, self.offsets, keep)
        self.ids[places - np.arange(len(places))] = np.array(joined_ids)[inverse]
        self.words = list(self.id_of)
        return True

    def split(self, rule: Callable[[str], tuple[str, str] | None]) -> None:
        """Put two words in the place of each for which `rule` gives two."""
        halves = {word: parts for word in self.words if (parts := rule(word))}
        places = self.find(set(halves))
        new_ids = np.zeros((len(self.words), 2), self.ids.dtype)
        for word, parts in halves.items():
            new_ids[self.id_of[word]] = [self.id_of.setdefault(p, len(self.id_of)) for p in parts]
        firsts, seconds = new_ids[self.ids[places]].T
        self.ids = np.insert(self.ids, places + 1, seconds)
        self.ids[places + np.arange(len(places))] = firsts
        self.offsets = self.offsets + np.searchsorted(places, self.offsets)
        self.words = list(self.id_of)

    def _distinct(self, pairs: Ints) -> tuple[list[tuple[str, str]], Ints]:
        distinct, inverse = np.unique(pairs, return_inverse=True)
        words = self.words
        return [
            (words[pair >> 32], words[pair & 0xFFFFFFFF]) for pair in distinct.tolist()
        ], inverse


def _join_letter_names(stream: _Stream) -> None:
    """Close up three to six in a row, as in بی بی سی. Two may be ordinary words."""
    places = stream.find(set(LETTER_NAMES.split("|")))
    links = stream.with_next(places[:-1][np.diff(places) == 1])
    # سی ام دی is a date.
    links = links[~stream.test(stream.pairs(links), lambda *pair: pair == ("سی", "ام"))]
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

    prefixes = {word for word in stream.words if word[-2:] == "می" and VERB_PREFIX.fullmatch(word)}
    places = stream.with_next(stream.find(prefixes))
    stream.join(places[stream.test(stream.pairs(places), is_verb)])


def _join_particles(stream: _Stream, lexicon: Lexicon) -> None:
    def is_verb(_: str, word: str) -> bool:
        form = lexicon.verb_form(word) if word.startswith(("می", "نمی")) else None
        return form is not None and lexicon.respell(word) == form

    places = stream.with_next(stream.find(frozenset(PARTICLES)))
    stream.join(places[stream.test(stream.pairs(places), is_verb)])


def _join_conjunctions(stream: _Stream, seconds: dict[str, list[str]]) -> None:
    """Turn گفت و گو into گفت وگو, which is then joined like any compound."""
    firsts = {first for first, parts in seconds.items() if any(p[0] == "و" for p in parts)}
    middles = stream.with_next(stream.with_next(stream.find(firsts)) + 1)
    middles = middles[stream.ids[middles] == stream.id_of.get("و", -1)]

    def is_compound(first: str, last: str) -> bool:
        return any(base in seconds[first] for base in _bases("و" + last))

    stream.join(middles[stream.test(stream.pairs(middles - 1, 2), is_compound)])


def _join_compounds(stream: _Stream, seconds: dict[str, list[str]]) -> None:
    firsts: dict[str, list[int]] = {}
    for first, parts in seconds.items():
        for part in parts:
            firsts.setdefault(part, []).append(stream.id_of[first])
    openings = {part[:_SHORTEST_BASE] for part in firsts}
    compounds = [
        first << 32 | second
        for word, second in stream.id_of.items()
        if word[:_SHORTEST_BASE] in openings
        for base in _bases(word)
        for first in firsts.get(base, ())
    ]
    if not compounds:
        return
    known = np.array(compounds)
    is_first, is_second = np.zeros((2, len(stream.words)), bool)
    is_first[known >> 32] = is_second[known & 0xFFFFFFFF] = True
    places = np.flatnonzero(is_first.take(stream.ids[:-1]) & is_second.take(stream.ids[1:]))
    known.sort()
    pairs = stream.pairs(places)
    is_known = known.take(np.searchsorted(known, pairs), mode="clip") == pairs
    stream.join(stream.with_next(places[is_known]))


def _bases(word: str) -> list[str]:
    """`word`, and what it would be without each ending that it seems to have."""
    if not word.endswith(_COMPOUND_ENDINGS):
        return [word]
    return [word] + [
        word.removesuffix(ending) + "ه" * (ending[0] == "گ")
        for ending in _COMPOUND_ENDINGS
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_BASE
    ]


def _join_endings(stream: _Stream) -> bool:
    places = stream.with_next(stream.find(_DETACHED) - 1)
    return stream.join(places[stream.test(stream.pairs(places), _takes_ending)])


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
