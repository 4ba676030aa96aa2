"""Persian prefixes and endings, and how each is written on a word."""

import re
from collections.abc import Sequence

from tarazu.text.spelling import HALF_SPACE, PERSIAN_LETTERS

POSSESSIVES = frozenset(["مان", "تان", "شان"])
PLURALS = frozenset(
    "ها" + rest for rest in ["", "ی", "یی", "یم", "یت", "یش", "یمان", "یتان", "یشان", "ست"]
)
COMPARATIVES = frozenset(["تر", "تری", "ترین"])
# The forms that follow a word ending in ه or ی.
AFTER_VOWEL = frozenset(["ای", "ام", "ات", "اش", "ایم", "اید", "اند"])
# Never written apart from their word.
ATTACHED = frozenset(["ان", "ی", "یی", "ین", "م", "ت", "ش", "ند", "گان", "گی"])
ENDINGS = PLURALS | COMPARATIVES | POSSESSIVES | AFTER_VOWEL | ATTACHED

SHORT_PREFIXES = ("به", "بی", "کم", "هم", "یک")
# می or نمی, after any particle, as in برمی‌گردد.
PARTICLES = ("بر", "در", "باز", "فرا", "فرو", "وا")
VERB_PREFIX = re.compile(f"({'|'.join(PARTICLES)}|)(ن?می)")
VERB_PREFIXES = [particle + prefix for particle in ("", *PARTICLES) for prefix in ("می", "نمی")]

# The past participles of light verbs, which are typed both on their word and apart: منتشرشده.
PASSIVE_PARTICIPLES = ("شده", "گردیده", "گشته")
_PARTICIPLES = (
    *PASSIVE_PARTICIPLES,
    *("کرده", "یافته", "گرفته", "داده", "خورده", "دیده", "رفته", "آمده", "مانده", "افتاده"),
    *("داشته", "بوده"),
)
WORD_LETTERS = PERSIAN_LETTERS + HALF_SPACE
_PERSON = f"(?:{HALF_SPACE}ای|ام|ایم|اید|اند)?(?![{WORD_LETTERS}])"
PARTICIPLE = re.compile(f"({'|'.join(_PARTICIPLES)}){_PERSON}")
# The same from its last letter on, which is much quicker to search for.
_ENDS_ONE = "|".join(f"(?<={participle})" for participle in _PARTICIPLES)
PARTICIPLE_END = re.compile(f"ه(?<=[دت]ه)(?:{_ENDS_ONE}){_PERSON}")

_PLURAL = re.compile(f"(..+)({'|'.join(sorted(PLURALS))})")
_NEVER_JOINED_TO_NEXT = tuple("اآدذرزژوء")
_PERSONS = ("م", "ی", "یم", "ید", "ند")
_PERFECT_PERSONS = ("ام", "ای", "ایم", "اید", "اند")
_PREFIXES = ("", "ن", "می" + HALF_SPACE, "نمی" + HALF_SPACE)


def by_last_letters(suffixes: Sequence[str]) -> dict[str, Sequence[str]]:
    """The `suffixes` that a word may have, by its last two letters or else by its last one."""
    return {
        last[-2:]: [suffix for suffix in suffixes if last[-2:].endswith(suffix[-2:])]
        for last in suffixes
    }


_SINGULAR_ENDINGS = by_last_letters(sorted(ENDINGS - PLURALS, key=len))


def with_half_space(first: str, second: str) -> str:
    """Join two parts of a word, with a half-space if their letters would run together."""
    return first + ("" if first.endswith(_NEVER_JOINED_TO_NEXT) else HALF_SPACE) + second


def readings(word: str) -> list[tuple[str, str]]:
    """Each way to read a closed-up word as a base and an ending, the likeliest first.

    That is a plural, and then the longest base: متهمان is متهم with ان before it is مته with مان.
    """
    found = [(plural[1], plural[2])] if "ها" in word and (plural := _PLURAL.fullmatch(word)) else []
    for ending in _SINGULAR_ENDINGS.get(word[-2:]) or _SINGULAR_ENDINGS.get(word[-1:], ()):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            base = word[: -len(ending)].removesuffix(HALF_SPACE)
            if ending[0] == "گ":
                found.append((base + "ه", ending))
            elif ending not in AFTER_VOWEL or base.endswith(("ه", "ی")):
                found.append((base, ending))
    return found


def attach(base: str, ending: str) -> str:
    """`base` with `ending` in standard spelling: a half-space between them only where one goes."""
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
        # The only imperatives that hazm knows.
        *(["ببین", "نبین"] if present == "بین" else []),
    ]
