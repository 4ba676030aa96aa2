"""What is done to an article's fields before they are tokenized."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.errors import InputError
from tarazu.ragged import offsets_of
from tarazu.strings import bytes_of, one_array, strings_from, strings_of
from tarazu.text.documents import FIELDS, fields_of

_NOTHING = strings_of([""])[0]


@dataclass(frozen=True)
class Replace:
    """Replaces each match of an RE2 `pattern`. A model file can hold this step."""

    pattern: str
    replacement: str = " "

    def __post_init__(self) -> None:
        try:
            self.apply(strings_of([""]))
        except (pa.ArrowInvalid, TypeError) as error:
            raise InputError(f"{self.pattern!r} is not an RE2 pattern ({error})") from error

    def apply(self, texts: pa.Array) -> pa.Array:
        import pyarrow.compute as pc

        return pc.replace_substring_regex(texts, self.pattern, self.replacement)


@dataclass(frozen=True)
class OwnStep:
    """A user's function from text to text. A model file holds its description, never its code.

    Attributes:
        name: Its `_target_`.
        fingerprint: A hash of its code and settings.
    """

    name: str
    fingerprint: str
    function: Callable[[str], str] | None = field(default=None, metadata={"stored": False})

    def apply(self, texts: pa.Array) -> pa.Array:
        if self.function is None:
            raise InputError(
                f"This model needs the cleaning step {self.name}, which a model file cannot hold."
                " Run `tarazu predict` in its study, or use tarazu.load(path, cleaning=[function])."
            )
        cleaned = [text and self.function(text) for text in texts.to_pylist()]
        if not all(isinstance(text, str) for text in cleaned):
            raise InputError(f"The cleaning step {self.name} must return a str.")
        return strings_of(cleaned)


@dataclass(frozen=True)
class Cleaning:
    """Chooses, cleans and joins fields.

    Attributes:
        fields: Those that are read. Any other reaches nothing.
        steps: Applied in order, to each field or to the joined text.
        joined: Whether the fields first become one text, so that it makes no difference which
            column held which part of an article.
    """

    fields: tuple[str, ...] = FIELDS
    steps: tuple[Replace | OwnStep, ...] = ()
    joined: bool = False

    def apply(self, articles: pa.Table) -> pa.Table:
        """A table of the fields to tokenize, with the rows of `articles`."""
        columns = {f: one_array(articles[f]) for f in fields_of(articles) if f in self.fields}
        if not columns:
            columns = {"body": strings_from(b"", np.zeros(len(articles) + 1, np.int64))}
        if self.joined:
            columns = {"body": join_lines(list(columns.values()))}
        for step in self.steps:
            columns = {name: step.apply(texts) for name, texts in columns.items()}
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def filled(self, articles: pa.Table) -> Ints:
        """(n,) bit masks of the fields that are read and have text. Bit i stands for FIELDS[i]."""
        masks = np.zeros(len(articles), np.uint8)
        for name in set(fields_of(articles)) & set(self.fields):
            masks[np.diff(bytes_of(one_array(articles[name]))[1]) > 0] |= 1 << FIELDS.index(name)
        return masks


def join_lines(columns: Sequence[pa.Array]) -> pa.Array:
    """Each row's texts that are not empty, one to a line, from large_string `columns`."""
    if len(columns) == 1:
        return columns[0]
    import pyarrow.compute as pc

    offsets = np.array([bytes_of(texts)[1] for texts in columns])
    filled = offsets[:, 1:] > offsets[:, :-1]
    follows_text = filled[1:] & np.logical_or.accumulate(filled[:-1])
    parts, line_ends = [columns[0]], b"\n" * filled.shape[1]
    for texts, follows in zip(columns[1:], follows_text, strict=True):
        parts += strings_from(line_ends, offsets_of(follows)), texts
    return pc.binary_join_element_wise(*parts, _NOTHING)
