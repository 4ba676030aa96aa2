"""The dictionary's compounds as hashes, to tell at once which of many pairs of words make one."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from tarazu.arrays import Ints
from tarazu.strings import strings_between
from tarazu.text.affixes import PLURALS
from tarazu.text.keys import byte_keys, combine_keys

# دانش آموزان is a compound because دانش‌آموز is. These follow a base of three letters or more,
_ENDINGS = ("", "ان", "انی", "ی", *sorted(PLURALS))
# and these take the place of its final ه.
_AFTER_HEH = ("گان", "گی")
_SHORTEST_BASE = 3


class Compounds(NamedTuple):
    """Ascending `byte_keys` of the first parts, of each form of the second, and of the pairs."""

    firsts: Ints
    seconds: Ints
    pairs: Ints

    @classmethod
    def of(cls, compounds: Iterable[tuple[str, str]]) -> Self:
        """From each first part with its second parts, which are between spaces."""
        pairs = [(first, second) for first, parts in compounds for second in parts.split()]
        row_of = {second: row for row, second in enumerate(dict.fromkeys(s for _, s in pairs))}
        forms = keys_of(map(_forms, row_of)).reshape(len(row_of), len(_ENDINGS) + len(_AFTER_HEH))
        firsts = keys_of(first for first, _ in pairs)
        both = combine_keys(
            firsts[:, None].repeat(forms.shape[1], 1), forms[[row_of[s] for _, s in pairs]]
        )
        return cls(*(np.sort(keys, axis=None) for keys in (firsts, forms, both)))


def keys_of(words: Iterable[str]) -> Ints:
    """The `byte_keys` of words with a space after each. One of `words` may be several."""
    return byte_keys(strings_between(" ".join([*words, ""]).replace(" ", " \n"), "\n"))


def _forms(part: str) -> str:
    """`part` with each ending, or as it is where it takes none."""
    stem = part.removesuffix("ه")
    endings = _ENDINGS if len(part) >= _SHORTEST_BASE else [""] * len(_ENDINGS)
    takes_g = stem != part and len(stem) >= _SHORTEST_BASE
    others = [stem + ending if takes_g else part for ending in _AFTER_HEH]
    return " ".join([part + f" {part}".join(endings), *others])
