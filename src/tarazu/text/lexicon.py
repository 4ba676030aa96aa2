"""What is known about Persian words: their standard spellings, stems and lemmas."""

import re
import runpy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from tarazu.text.affixes import (
    COMPARATIVES,
    ENDINGS,
    PARTICIPLE,
    PARTICIPLE_END,
    PARTICLES,
    PASSIVE_PARTICIPLES,
    PLURALS,
    SHORT_PREFIXES,
    VERB_PREFIX,
    WORD_LETTERS,
    attach,
    by_last_letters,
    conjugate,
    readings,
    with_half_space,
)
from tarazu.text.roles import Roles
from tarazu.text.spelling import HALF_SPACE, close_up, fold_letters, is_persian
from tarazu.text.word_table import WordTable

_PERFECT = re.compile("(.+ه)(ام|ایم|اید|اند)")
_PERFECT_ENDS = ("هام", "هایم", "هاید", "هاند")
# As in مسوول, ارایه and ویدیو, and مساله and هیات. Elsewhere it matters: رئال is not ریال.
_HAMZA_STAND_INS = {"ئ(?=و[لنف])": "و", "(?<=ا)ئ|(?<=...)ئ(?=و)": "ی", "ئ(?=له|ت)": "ا"}
# Here the seat is never more than a spelling: جرئت and جرأت, رئوف and رؤوف.
_FREE_SEAT = re.compile("(?<=[^او])ئ(?=ت|له|و[لنفس])")
# No Persian word is longer, so none is worth taking apart.
_LONGEST_WORD = 40
# Rarer and shorter words turn up by chance inside foreign names.
_N_FREQUENT = 5000
_FEWEST_COMPOUNDS = 8
_SHORTEST_PART = 3


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Tables over folded words.

    Attributes:
        spellings: A closed-up word in common use -> its standard spelling, or "" for the same.
        compounds: The first part of common compounds -> their second parts, between spaces.
        parts: The words from which new compounds are made -> "".
        lemmas: A dictionary word -> "", and a verb form -> its verb's position in `verbs`.
        verbs: Each verb as "past root#present root".
        suffixes: What the stemmer removes, longest first.
    """

    spellings: WordTable
    compounds: WordTable
    parts: WordTable
    lemmas: WordTable
    verbs: tuple[str, ...]
    suffixes: tuple[str, ...]

    @classmethod
    def of(
        cls, words: Mapping[str, int], verbs: Sequence[str] = (), suffixes: Iterable[str] = ()
    ) -> Self:
        """Make the tables. `words` maps each to its frequency, which is 0 if it is out of use."""
        by_frequency = sorted(words, key=words.__getitem__, reverse=True)
        folded = [w.strip(HALF_SPACE) for w in fold_letters("\n".join(by_frequency)).splitlines()]
        n_common = sum(frequency > 0 for frequency in words.values())
        common, rare = folded[:n_common], [w for w in folded[n_common:] if HALF_SPACE in w]
        verbs = fold_letters("\n".join(verbs)).splitlines()
        lemmas: dict[str, str] = {}
        # Of two verbs that share a form, the first has it.
        for position, verb in reversed(list(enumerate(verbs))):
            lemmas |= dict.fromkeys(conjugate(verb), str(position))
        lemmas |= dict.fromkeys(folded, "")
        return cls(
            WordTable.of(_spellings(common, rare)),
            WordTable.of(_compounds(common)),
            WordTable.of(_parts(common, rare)),
            WordTable.of(lemmas),
            tuple(verbs),
            tuple(sorted(suffixes, key=lambda suffix: (-len(suffix), suffix))),
        )

    def stem(self, word: str) -> str:
        """As `hazm.Stemmer.stem`."""
        for suffix in self._suffixes.get(word[-2:]) or self._suffixes.get(word[-1:], ()):
            if word.endswith(suffix) and (len(suffix) > 1 or len(word) > 3):
                return word.removesuffix(suffix).removesuffix(HALF_SPACE)
        return word

    def lemma(self, word: str) -> str:
        """As `hazm.Lemmatizer.lemmatize`."""
        lemmas = self.lemmas.values
        if (verb := lemmas.get(word)) is not None:
            return self.verbs[int(verb)] if verb else word
        stem = self.stem(word)
        return stem if stem != word and stem and lemmas.get(stem) == "" else word

    def respell(self, word: str) -> str:
        """A closed-up word with its half-spaces put back. How it was typed plays no part."""
        if not is_persian(word) or len(word) > _LONGEST_WORD:
            return word
        if spelling := self.common(word) or self.verb_form(word):
            return spelling
        listed = self.lemmas.values
        is_listed, ways = word in listed, readings(word)
        for base, ending in ways:
            if known := self.common(base) or (ending in PLURALS and self._inflected(base)):
                spelling = attach(known, ending)
                # فیلتر is no comparative. The dictionary lists the real ones both ways.
                if not (is_listed and ending in COMPARATIVES and spelling not in listed):
                    return spelling
        if not is_listed and (spelling := self._new_compound(word)):
            return spelling
        for base, ending in ways:
            if not is_listed and (spelling := self._inflected(base) or self._new_compound(base)):
                return attach(spelling, ending)
            # A plural needs no known base: اپلیکیشن‌ها.
            if ending in PLURALS and len(base) >= _SHORTEST_PART:
                return attach(base, ending)
        return word

    def reseat_hamza(self, word: str) -> str:
        """A closed-up word with its hamza on the seat that the dictionary knows."""
        if "ئ" not in word and "ء" not in word:
            return word
        seated = word.replace("ء", "ئ")
        for form in (word, seated, seated.replace("ائ", "ای"), _without_free_seat(seated)):
            if self.common(form) or self._inflected(form):
                return form
        # Before other letters, the seat of an unknown word is most often a foreign name's.
        return _without_free_seat(word) if word.endswith("ئت") else word

    def split_participles(self, text: str) -> str:
        """Part the words of a folded `text` that end in a light verb's participle: منتشر, شده."""
        pieces, done, end = [], 0, 0
        for last in PARTICIPLE_END.finditer(text):
            start, end = end + len(text[end : last.start()].rstrip(WORD_LETTERS)), last.end()
            if found := PARTICIPLE.search(text, start + 2, end):
                base = text[start : found.start()]
                if first := self._before_participle(text[start:end], base, found[1]):
                    pieces.append(text[done : (done := start + len(first))])
        return " ".join([*pieces, text[done:]])

    def _before_participle(self, word: str, base: str, participle: str) -> str | None:
        if self.lemmas.values.get(word) or self.verb_form(word):
            return None
        # برگشته is one verb, and باز شده is two words.
        if base.removesuffix("ن") in PARTICLES and participle not in ("شده", "کرده"):
            return None
        whole = base + participle
        if base.endswith("ن") and not self.common(base) and self.common(base[:-1]):
            base = base[:-1]
        if participle not in PASSIVE_PARTICIPLES:
            # These also turn up by chance, in names and in words such as سازمانده.
            is_one_word = HALF_SPACE not in (self.common(whole) or HALF_SPACE)
            if is_one_word or len(base) < _SHORTEST_PART or not self.common(base):
                return None
        return base

    @cached_property
    def roles(self) -> Roles:
        """What each word can be joined to."""
        return Roles(self.compounds.values)

    @cached_property
    def _suffixes(self) -> dict[str, Sequence[str]]:
        return by_last_letters(self.suffixes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def common(self, word: str) -> str | None:
        """The spelling of a closed-up word, if it is in common use."""
        spelling = self.spellings.values.get(word)
        return word if spelling == "" else spelling

    def verb_form(self, word: str) -> str | None:
        """The spelling of a closed-up word, if it is a verb form that takes a half-space."""
        if "می" not in word and not word.endswith(_PERFECT_ENDS):
            return None
        particle, form = "", word
        if prefix := VERB_PREFIX.match(word):
            particle, form = prefix[1], prefix[2] + HALF_SPACE + word[prefix.end() :]
        if perfect := _PERFECT.fullmatch(form):
            form = perfect[1] + HALF_SPACE + perfect[2]
        if form == word:
            return None
        # The dictionary has می‌توان, which no conjugation makes, and lacks نمی‌توان.
        listed = self.lemmas.values
        return particle + form if form in listed or form.removeprefix("ن") in listed else None

    def _inflected(self, word: str) -> str | None:
        for base, ending in readings(word):
            if spelling := self.common(base):
                return attach(spelling, ending)
        return None

    def _new_compound(self, word: str) -> str | None:
        parts = self.parts.values
        for size in self._part_sizes.get(word[-_SHORTEST_PART:], ()):
            first, second = word[:-size], word[-size:]
            if second not in parts:
                continue
            is_long = size > _SHORTEST_PART
            if len(first) < _SHORTEST_PART and not (is_long and first in SHORT_PREFIXES):
                break
            # A longer second part is sign enough after any known word: طالبی‌نژاد.
            known = is_long and len(first) > 2 and (self.common(first) or self._inflected(first))
            if known or first in parts:
                return with_half_space(known or first, second)
        return None

    @cached_property
    def _part_sizes(self) -> dict[str, list[int]]:
        """The lengths of the `parts` that end in each few letters, ascending."""
        sizes: dict[str, set[int]] = {}
        for part in self.parts.values:
            if len(part) >= _SHORTEST_PART:
                sizes.setdefault(part[-_SHORTEST_PART:], set()).add(len(part))
        return {end: sorted(own) for end, own in sizes.items()}


def _spellings(common: list[str], rare: list[str]) -> dict[str, str]:
    """Where two words close up alike, the earlier one is the standard."""
    words = common + [word for word in rare if word.rpartition(HALF_SPACE)[2] not in ENDINGS]
    closed_words = close_up("\n".join(words)).splitlines()
    spellings: dict[str, str] = {}
    for rank, (closed, word) in enumerate(zip(closed_words, words, strict=True)):
        variant = _without_hamza(closed) if rank < len(common) else closed
        earlier = spellings.get(variant) or spellings.get(_without_free_seat(closed), word)
        standard = spellings.setdefault(closed, earlier)
        if rank < _N_FREQUENT:
            spellings.setdefault(variant, standard)
        spellings.setdefault(_without_free_seat(closed), standard)
    return {closed: "" if word == closed else word for closed, word in spellings.items()}


def _without_hamza(word: str) -> str:
    if "ئ" in word:
        for hamza, letter in _HAMZA_STAND_INS.items():
            word = re.sub(hamza, letter, word)
    return word


def _without_free_seat(word: str) -> str:
    if "ئ" not in word:
        return word
    return _FREE_SEAT.sub(lambda seat: "و" if word[seat.end()] == "و" else "ا", word)


def _compounds(words: list[str]) -> dict[str, str]:
    seconds: dict[str, list[str]] = {}
    for word in words:
        first, _, second = word.partition(HALF_SPACE)
        if second and second not in ENDINGS:
            seconds.setdefault(first, []).append(second.replace(HALF_SPACE, ""))
    return {first: " ".join(parts) for first, parts in seconds.items()}


def _parts(common: list[str], rare: list[str]) -> dict[str, str]:
    uses = Counter(part for w in common + rare if HALF_SPACE in w for part in w.split(HALF_SPACE))
    productive = [part for part, count in uses.items() if count >= _FEWEST_COMPOUNDS]
    return {part: "" for part in common[:_N_FREQUENT] + productive if part not in ENDINGS}


@cache
def hazm_lexicon() -> Lexicon:
    """hazm's dictionary, read from its installed files: importing it takes seconds."""
    suffixes = runpy.run_path(str(_hazm_file("constants.py")))["SUFFIXES"] | {HALF_SPACE + "ا"}
    cells = _hazm_text("words.dat").replace("\n", "\t").split("\t")  # word, frequency, tags
    listed, frequencies = cells[:-1:3], cells[1::3]
    # Some words are listed again with a frequency of 0.
    words = dict.fromkeys(listed, 0)
    words.update((word, int(n)) for word, n in zip(listed, frequencies, strict=True) if n != "0")
    # A lemma is one token, so it may hold no space.
    lines = _hazm_text("verbs.dat").splitlines()
    verbs = [verb.split(" یا ")[0].replace(" ", "") for verb in lines]
    return Lexicon.of(words, verbs, suffixes)


def hazm_stop_words() -> list[str]:
    """hazm's stop words, as its file spells them."""
    return _hazm_text("stopwords.dat").splitlines()


def _hazm_text(name: str) -> str:
    return _hazm_file(f"data/{name}").read_text(encoding="utf-8")


def _hazm_file(name: str) -> Path:
    package = find_spec("hazm")
    assert package and package.origin, "hazm is a dependency"
    return Path(package.origin).parent / name
