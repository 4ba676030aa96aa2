"""Tokenized articles as integer ids: what everything after the tokenizer reads."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.ragged import offsets_of, take_runs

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
        embeddings: (n_articles, n_dimensions) sentence embeddings, where an encoder made them. For
            a transformer, which encodes as it scores, the articles' `Openings`.
        branches: The same articles as other members of an ensemble read them.
    """

    words: pa.Array
    terms: pa.Array
    ids: Ints
    offsets: Ints
    fields: tuple[str, ...] = ("body",)
    embeddings: Any = None
    branches: tuple["Documents", ...] = ()

    def __len__(self) -> int:
        return (len(self.offsets) - 1) // len(self.fields)

    @property
    def article_offsets(self) -> Ints:
        """(n_articles + 1,) bounds of each whole article in `ids`."""
        return self.offsets[:: len(self.fields)]

    def __getitem__(self, rows: Ints) -> Self:
        """The articles at `rows`. `words` stays whole, so it may hold some that they never use."""
        bounds = self.article_offsets
        lengths = np.diff(self.offsets).reshape(-1, len(self.fields))[rows]
        return replace(
            self,
            ids=take_runs(self.ids, bounds[rows], bounds[rows + 1] - bounds[rows]),
            offsets=offsets_of(lengths.ravel()),
            embeddings=None if self.embeddings is None else self.embeddings[rows],
            branches=tuple(branch[rows] for branch in self.branches),
        )


def fields_of(articles: pa.Table) -> tuple[str, ...]:
    """The members of FIELDS that are columns of `articles`, in reading order."""
    return tuple(field for field in FIELDS if field in articles.column_names)
