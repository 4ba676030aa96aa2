"""Articles to tokens: standard spellings, stop words, stems and lemmas, each word done once."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tarazu.errors import InputError
from tarazu.ragged import select
from tarazu.strings import strings_of
from tarazu.text.clean import read_words
from tarazu.text.documents import FIELDS, Documents, fields_of
from tarazu.text.lexicon import Lexicon, hazm_lexicon, hazm_stop_words
from tarazu.text.spelling import FIRST_EDITION, LATEST_EDITION

ORDERS = ("stop_words_first", "original")

_WORDS_REMEMBERED = 1 << 17


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """The steps to run and the tables that they read. Make one with `build`."""

    lexicon: Lexicon
    stop_words: tuple[str, ...]
    normalize: bool
    stem: bool
    lemmatize: bool
    drop_ascii: bool
    order: str
    edition: int = FIRST_EDITION  # of the spelling rules

    @classmethod
    def build(
        cls,
        normalize: bool = True,
        stem: bool = False,
        lemmatize: bool = True,
        drop_stop_words: bool = True,
        drop_ascii: bool = False,
        order: str = "stop_words_first",
        stop_words: Sequence[str] | None = None,
        lexicon: Lexicon | None = None,
    ) -> Self:
        """`stop_words` and `lexicon` are hazm's unless given. See docs/text.md for the steps."""
        if order not in ORDERS:
            raise InputError(f"order is {order!r}. Use {' or '.join(ORDERS)}.")
        if lexicon is None:
            lexicon = hazm_lexicon() if normalize or stem or lemmatize else Lexicon.of({})
        tokenizer = cls(lexicon, (), normalize, stem, lemmatize, drop_ascii, order, LATEST_EDITION)
        if not drop_stop_words:
            return tokenizer
        listed = as_articles(hazm_stop_words() if stop_words is None else stop_words)
        words = tokenizer.encode(listed).words.to_pylist()
        return replace(tokenizer, stop_words=tuple(sorted(words)))

    def encode(self, articles: pa.Table) -> Documents:
        """The words and tokens of those columns of `articles` that FIELDS names."""
        fields = fields_of(articles)
        if not fields:
            raise InputError(f"The articles have no text. Name a column {', '.join(FIELDS)}.")
        columns = [articles[field] for field in fields]
        lexicon = self.lexicon if self.normalize else None
        words, ids, offsets = read_words(columns, lexicon, self.edition)
        found = list(map(self._word_and_term, words))
        terms = dict(found)
        # Two spellings of one word have become the same.
        if len(terms) < len(found):
            id_of = {word: position for position, word in enumerate(terms)}
            ids = np.array([id_of[word] for word, _ in found], np.int32).take(ids)
        return Documents(strings_of(terms), strings_of(terms.values()), ids, offsets, fields)

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's tokens, in order."""
        documents = self.encode(as_articles(texts))
        terms = np.array(documents.terms.to_pylist(), object)
        ids, offsets = select(documents.ids, documents.offsets, (terms != "")[documents.ids])
        return [terms.take(ids[start:end]).tolist() for start, end in pairwise(offsets.tolist())]

    @cached_property
    def _word_and_term(self) -> Callable[[str], tuple[str, str]]:
        """A word's standard spelling and its token. Remembered, since batches share most words."""
        lexicon, stop_words = self.lexicon, set(self.stop_words)

        @lru_cache(_WORDS_REMEMBERED)
        def word_and_term(word: str) -> tuple[str, str]:
            if self.normalize and self.edition > FIRST_EDITION:
                word = lexicon.reseat_hamza(word)
            term = word = lexicon.respell(word) if self.normalize else word
            if self.stem:
                term = lexicon.stem(term)
            if self.lemmatize:
                term = lexicon.lemma(term)
            is_stop_word = (term if self.order == "original" else word) in stop_words
            return word, "" if is_stop_word or (self.drop_ascii and term.isascii()) else term

        return word_and_term

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@cache
def default_tokenizer() -> Tokenizer:
    """The tokenizer with every setting at its default, built once."""
    return Tokenizer.build()


def tokenize(texts: Iterable[str]) -> list[list[str]]:
    """The tokens of each text, as the default pipeline makes them."""
    return default_tokenizer().tokenize(texts)


def as_articles(texts: Iterable[str]) -> pa.Table:
    """Articles that have `texts` as their bodies. A missing value is an empty text."""
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        texts = texts.to_pylist()
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts, but got one text. Pass [text].")
    # Iterating over a mapping or a DataFrame would give its keys as the texts.
    is_table = isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1
    if is_table or not isinstance(texts, Iterable):
        raise InputError(
            f"Expected a list of texts, but got a {type(texts).__name__}. Pass one column of text."
        )
    bodies = strings_of(
        text if isinstance(text, str) else _missing(text, row) for row, text in enumerate(texts)
    )
    return pa.Table.from_arrays([bodies], ["body"])


def _missing(value: object, row: int) -> str:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    if value is None or is_nan or value is getattr(sys.modules.get("pandas"), "NA", None):
        return ""
    raise InputError(f"The text at index {row} is of type {type(value).__name__}. Pass a str.")
