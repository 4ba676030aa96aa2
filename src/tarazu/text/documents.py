"""Tokenized articles as integer ids: what everything after the tokenizer reads."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.ragged import offsets_of, take_runs
from tarazu.text.keys import byte_keys

# The parts of an article, in reading order. A plain string is a body.
FIELDS = ("title", "rutitr", "subtitle", "body", "tags")


@dataclass(frozen=True, eq=False)
class Documents:
    """Each article is one run of word ids per field, laid end to end.

    Attributes:
        words: Distinct words in their standard spelling, stop words included (large_string).
        terms: The token that each word becomes: its lemma or stem, or "" where it is dropped.
        ids: (n_words_in_text,) int32 positions in `words`.
        offsets: (n_articles * n_fields + 1,) int64 bounds of each run in `ids`.
        fields: The members of FIELDS that the articles have, in that order.
        embeddings: With an encoder, its `Embeddings`, or else a `TransformerInput`. An index
            array slices either.
        branches: The same articles as other members of an ensemble read them.
        marks: (n_words_in_text,) uint8. The punctuation that follows each word: 1 plus its
            position in `spelling.MARKS`, or 0 for none.
        are_variants: Whether the rows are edits of the first, whose scores are to be compared.
    """

    words: pa.Array
    terms: pa.Array
    ids: Ints
    offsets: Ints
    fields: tuple[str, ...] = ("body",)
    embeddings: Any = None
    branches: tuple["Documents", ...] = ()
    marks: Ints | None = None
    are_variants: bool = field(default=False, metadata={"stored": False})

    def __len__(self) -> int:
        return (len(self.offsets) - 1) // len(self.fields)

    @property
    def are_many(self) -> bool:
        """Whether there are enough words for a second thread to save time on them."""
        return len(self.ids) > 50_000

    @property
    def article_offsets(self) -> Ints:
        """(n_articles + 1,) bounds of each whole article in `ids`."""
        return self.offsets[:: len(self.fields)]

    def __getitem__(self, rows: Ints) -> Self:
        """The articles at `rows`. `words` stays whole, so it may hold some that they never use."""
        if np.array_equal(rows, np.arange(len(self))) and np.asarray(rows).dtype != bool:
            return self
        bounds = self.article_offsets
        lengths = np.diff(self.offsets).reshape(-1, len(self.fields))[rows]
        return replace(
            self.at(bounds[rows], bounds[rows + 1] - bounds[rows], offsets_of(lengths.ravel())),
            embeddings=None if self.embeddings is None else self.embeddings[rows],
            branches=tuple(branch[rows] for branch in self.branches),
        )

    def at(self, starts: Ints, lengths: Ints, offsets: Ints) -> Self:
        """Only these stretches of `ids`, as runs between the new `offsets`."""
        marks = None if self.marks is None else take_runs(self.marks, starts, lengths)
        return replace(self, ids=take_runs(self.ids, starts, lengths), offsets=offsets, marks=marks)

    def in_use(self, ids: Ints) -> tuple[Ints, Ints]:
        """The distinct `ids` in order of key, which no batch changes, and each one's rank."""
        places = np.zeros(len(self.words), np.int32)
        places[ids] = 1
        used = places.nonzero()[0]
        used = used.take(self.keys.take(used).argsort(kind="stable"))  # quick if sorted
        places[used] = np.arange(len(used))
        return used, places[ids]

    @cached_property
    def keys(self) -> Ints:
        """(n_words,) the `byte_keys` of `words`."""
        return byte_keys(self.words)

    @cached_property
    def term_keys(self) -> Ints:
        """(n_words,) the `byte_keys` of `terms`."""
        return byte_keys(self.terms)


def fields_of(articles: pa.Table) -> tuple[str, ...]:
    """The members of FIELDS that are columns of `articles`, in reading order."""
    return tuple(filter(articles.schema.names.__contains__, FIELDS))
