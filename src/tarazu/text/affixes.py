"""Persian prefixes and endings, and how each is written on a word."""

import re

from tarazu.text.spelling import HALF_SPACE

POSSESSIVES = frozenset(["مان", "تان", "شان"])
PLURALS = frozenset(
    "ها" + rest for rest in ["", "ی", "یی", "یم", "یت", "یش", "یمان", "یتان", "یشان", "ست"]
)
COMPARATIVES = frozenset(["تر", "تری", "ترین"])
# The forms that follow a word ending in ه or ی.
AFTER_VOWEL = frozenset(["ای", "ام", "ات", "اش", "ایم", "اید", "اند"])
# Never written apart from their word.
ATTACHED = frozenset(["ان", "ی", "یی", "ین", "م", "ت", "ش", "ند", "گان", "گی"])

# می or نمی, after any particle, as in برمی‌گردد.
VERB_PREFIX = re.compile("(بر|در|باز|فرا|فرو|وا|)(ن?می)")

_NEVER_JOINED_TO_NEXT = tuple("اآدذرزژوء")
_PERSONS = ("م", "ی", "یم", "ید", "ند")
_PERFECT_PERSONS = ("ام", "ای", "ایم", "اید", "اند")
_PREFIXES = ("", "ن", "می" + HALF_SPACE, "نمی" + HALF_SPACE)


def with_half_space(first: str, second: str) -> str:
    """Join two parts of a word, with a half-space if their letters would run together."""
    return first + ("" if first.endswith(_NEVER_JOINED_TO_NEXT) else HALF_SPACE) + second


def attach(base: str, ending: str) -> str:
    if ending.startswith("گ"):
        return base.removesuffix("ه") + ending
    if ending in ATTACHED or (ending in POSSESSIVES and not base.endswith(("ه", "ی"))):
        return base + ending
    return with_half_space(base, ending)


def conjugate(verb: str) -> list[str]:
    """The one-word forms of "past root#present root"."""
    past, present = verb.split("#")
    if not past:
        return [present + person for person in ("", *_PERSONS)]
    pasts = [past + person for person in ("", "ه", *_PERSONS)]
    perfects = [f"{past}ه{HALF_SPACE}{person}" for person in _PERFECT_PERSONS]
    presents = [present + person for person in ("د", *_PERSONS)]
    return [
        past + "ن",
        *(prefix + form for prefix in _PREFIXES for form in pasts + perfects + presents),
        *("ب" + form for form in presents),
    ]
