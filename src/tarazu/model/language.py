"""Which language an article is in, by a vote of its words.

A script tells most languages from Persian. Those that share its script are told by their commonest
words, because the tokenizer has already folded the letters that would give them away.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from tarazu.arrays import Ints
from tarazu.text.spelling import fold_letters

# A model file holds positions in this tuple, so add to its end.
LANGUAGES = (
    *("no letters", "Persian", "Arabic", "Urdu, Pashto or Kurdish"),
    *("LATIN", "CYRILLIC", "another script"),
)
_FIRST_SCRIPT = LANGUAGES.index("LATIN")

# A word in the Arabic script is of the first kind that matches its folded spelling. Beside each
# pattern are its votes for Persian, for Arabic, and for Urdu, Pashto or Kurdish.
_KINDS = (
    (
        "از|را|است|این|با|در|به|برای|شد|شده|شود|کرد|کرده|کند|بود|دارد|گفت|تا|خود|آن|..+های",
        (30, 10, 10),
    ),
    (
        "فی|الی|عن|التی|الذی|الذین|هذا|هذه|ذلک|لم|لن|مع|انه|انها|عند|حیث|کما|فیه|فیها|وفی|لیس",
        (10, 35, 10),
    ),
    (".*[ٹ-ٽٿ-څڇ-ڗڙ-ڨګ-ڮڰ-ڿۆ-ۋێ].*|کیلیی", (10, 10, 35)),
    ("کی|نی|سی|هی|کو|کا|اس|اور|کر|دیا|لیا|گیا|تها|تهی|لیی|د|په|له|چی", (10, 10, 18)),
    (".*[پچژگ].*", (10, 0, 9)),
    # Persian has borrowed these with their article.
    ("الله|الملل|المللی|البته|العاده|الاسلام|الدین|الان|الهی|الکتر.*|الزام.*|المان.*", (10, 10, 9)),
    ("(?:و?ال|لل)..+|من|علی|ان|لا|قد|کان|قال", (10, 20, 9)),
    (".*", (10, 9, 9)),
)
_PATTERN = re.compile("|".join(f"({pattern})" for pattern, _ in _KINDS))
# Persian text is full of Latin names, so it takes over five such words to outvote one of its own.
_SCRIPT_VOTE = 2
# One hint is not enough for Persian's neighbours. A tie goes to the earlier language.
_HEAD_STARTS = np.array([0, 0, -12, -12, 0, 0, 0])

# (n_kinds, n_languages): the kinds above, then one for each other script, then numbers.
_VOTES = np.zeros((len(_KINDS) + len(LANGUAGES) - _FIRST_SCRIPT + 1, len(LANGUAGES)), int)
_VOTES[: len(_KINDS), 1:_FIRST_SCRIPT] = [votes for _, votes in _KINDS]
np.fill_diagonal(_VOTES[len(_KINDS) : -1, _FIRST_SCRIPT:], _SCRIPT_VOTE)


def languages_of(words: list[str], ids: Ints, rows: Ints, n_rows: int) -> Ints:
    """(n_rows,) positions in LANGUAGES, where article `rows[i]` has the word `words[ids[i]]`."""
    kinds = np.fromiter(map(_kind, words), np.int8, len(words))
    counts = np.bincount(rows * len(_VOTES) + kinds[ids], minlength=n_rows * len(_VOTES))
    return (counts.reshape(n_rows, len(_VOTES)) @ _VOTES + _HEAD_STARTS).argmax(axis=1)


@lru_cache(1 << 17)
def _kind(word: str) -> int:
    """The word's row of `_VOTES`."""
    folded = fold_letters(word)  # a tokenizer may be told not to
    letter = next(filter(str.isalpha, folded), None)
    if letter is None:
        return len(_VOTES) - 1
    script = unicodedata.name(letter, "").partition(" ")[0]
    if script == "ARABIC" and (match := _PATTERN.fullmatch(folded)):
        return (match.lastindex or 0) - 1
    language = LANGUAGES.index(script if script in LANGUAGES else "another script")
    return len(_KINDS) + language - _FIRST_SCRIPT
