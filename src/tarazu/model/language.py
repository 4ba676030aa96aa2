"""Which language an article is in, by a vote of its words.

A script tells most languages from Persian. Those that share its script are told by their commonest
words, because the tokenizer has already folded the letters that would give them away.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from tarazu.arrays import Ints
from tarazu.model.openings import Openings

# A model file holds positions in this tuple, so add to its end.
LANGUAGES = (
    *("no letters", "Persian", "Arabic", "Urdu, Pashto or Kurdish"),
    *("LATIN", "CYRILLIC", "another script"),
)
_FIRST_SCRIPT = LANGUAGES.index("LATIN")

_PERSIAN = (
    "از|را|است|این|آن|با|در|به|تا|برای|برابر|خود|یک|نیست|(?:شد|کرد|بود|گفت)(?:ه|ند)?|شود|کند|دارد"
    "|..+های|.+\\u200c.+"
)
_ARABIC = (
    "و?فی|فیه|فیها|عن|مع|عند|عندما|ثم|التی|الذی|الذین|هذا|هذه|ذلک|اذا|انه|وهو|وهی|لن|لیس"
    "|لقد|وقد|کانت|یکون|تکون|یتم|یمکنک?|یجب|سوف|لدی|امس"
)
_MAYBE_ARABIC = (
    "(?:[وب]?ال|لل)..+|ومن|الی|حیث|انها|لا|لم|قد|کان|و?قال|کما|تمت?|هو|لکن|ایضا|بعض|خلال|حول|عبر"
)
_BOTH = "من|علی|ان|او"  # very common in Arabic, and common in Persian
# Persian words that look as if they had the Arabic article.
_BORROWED = (
    "الله|الملل|المللی|البته|العاده|الاسلام|الدین|الان|الهی|الهام|الناز"
    "|(?:البرز|الکتر|الزام|المان|بالا|وال[ید]).*"
)
# Any word with one of their own letters, and some of Urdu's commonest.
_NEIGHBOURS = ".*[ٹ-ٽٿ-څڇ-ڗڙ-ڨګ-ڮڰ-ڿۆ-ۋێے].*|کیلیی|لیی|ایک|کرنی|بهی|اپنی|سکتا|سکتی|جاتا|گیی|گیا"
_MAYBE_NEIGHBOURS = "کی|نی|سی|هی|کو|کا|اس|اور|کر|گی|دیا|لیا|تها|تهی|هوی|د|په|له|چی|لی"

# A word in the Arabic script is of the first kind that matches its folded spelling. Beside each
# pattern are its votes for Persian, for Arabic, and for Urdu, Pashto or Kurdish.
_KINDS = (
    (_PERSIAN, (60, 20, 20)),
    (_ARABIC, (20, 70, 20)),
    (_NEIGHBOURS, (20, 20, 70)),
    (_MAYBE_NEIGHBOURS, (20, 20, 37)),
    (".*[پچژگ].*", (20, 0, 19)),
    (_BORROWED, (20, 20, 19)),
    (_MAYBE_ARABIC, (20, 40, 19)),
    (_BOTH, (20, 27, 19)),
    (".*", (20, 19, 19)),
)
_PATTERN = re.compile("|".join(f"({pattern})" for pattern, _ in _KINDS))
# Persian text is full of Latin names, so it takes over five such words to outvote one of its own.
_SCRIPT_VOTE = 4
# One hint is not enough for Persian's neighbours. A tie goes to the earlier language.
_HEAD_STARTS = np.array([0, 0, -22, -22, 0, 0, 0])

# (n_kinds, n_languages): the kinds above, then one for each other script, then numbers.
_VOTES = np.zeros((len(_KINDS) + len(LANGUAGES) - _FIRST_SCRIPT + 1, len(LANGUAGES)), int)
_VOTES[: len(_KINDS), 1:_FIRST_SCRIPT] = [votes for _, votes in _KINDS]
np.fill_diagonal(_VOTES[len(_KINDS) : -1, _FIRST_SCRIPT:], _SCRIPT_VOTE)


def kinds_of(words: list[str]) -> Ints:
    """(n_words,) how each word votes, as `languages_of` takes it. A model file holds these."""
    return np.fromiter(map(_kind, words), np.int8, len(words))


def languages_of(openings: Openings, kinds: Ints) -> Ints:
    """(n,) each article's position in LANGUAGES, from the `kinds` of the openings' words."""
    return (openings.tally(kinds, len(_VOTES)) @ _VOTES + _HEAD_STARTS).argmax(axis=1)


def _kind(word: str) -> int:
    """The word's row of `_VOTES`."""
    folded = word.replace("ي", "ی").replace("ى", "ی")  # a tokenizer may be told not to fold them
    letter = next(filter(str.isalpha, folded), None)
    if letter is None:
        return len(_VOTES) - 1
    script = _script(letter)
    if script == "ARABIC" and (match := _PATTERN.fullmatch(folded)):
        return (match.lastindex or 0) - 1
    language = LANGUAGES.index(script if script in LANGUAGES else "another script")
    return len(_KINDS) + language - _FIRST_SCRIPT


@lru_cache(1024)
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
