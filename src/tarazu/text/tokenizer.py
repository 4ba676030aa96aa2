"""Articles to tokens: standard spellings, stop words, stems and lemmas, each word done once."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa

from tarazu.errors import InputError
from tarazu.ragged import renumber, select
from tarazu.strings import arrow_of, bytes_of, distinct, strings_between, strings_of
from tarazu.text.clean import Words, read_words
from tarazu.text.documents import FIELDS, Documents, fields_of
from tarazu.text.lexicon import Lexicon, hazm_lexicon, hazm_stop_words
from tarazu.text.memo import Memo
from tarazu.text.spelling import FIRST_EDITION, LATEST_EDITION

ORDERS = ("stop_words_first", "original")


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
    chunk_memo: Memo = field(default_factory=Memo)
    word_memo: Memo = field(default_factory=Memo)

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
        return self._encode(articles)[0]

    def encode_corpus(self, articles: pa.Table) -> tuple[Self, Documents]:
        """`encode`, with a tokenizer that remembers their words and so reads others faster."""
        documents, found, analysed = self._encode(articles)
        chunks, words = Memo.of(found.chunks, found.spelt), Memo.of(found.spaced, analysed)
        return replace(self, chunk_memo=chunks, word_memo=words), documents

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's tokens, in order."""
        documents = self.encode(as_articles(texts))
        terms = np.array(documents.terms.to_pylist(), object)
        ids, offsets = select(documents.ids, documents.offsets, (terms != "")[documents.ids])
        return [terms.take(ids[start:end]).tolist() for start, end in pairwise(offsets.tolist())]

    def _encode(self, articles: pa.Table) -> tuple[Documents, Words, pa.Array]:
        fields = fields_of(articles)
        if not fields:
            raise InputError(f"The articles have no text. Name a column {', '.join(FIELDS)}.")
        lexicon = self.lexicon if self.normalize else None
        found = read_words([articles[f] for f in fields], lexicon, self.edition, self.chunk_memo)
        analysed = self.word_memo.look_up(found.spaced, self._analyse)
        both = strings_between(bytes_of(analysed)[0], " ")
        # Two spellings of one word may have become the same.
        words, places = distinct(both.take(arrow_of(np.arange(0, len(both), 2))))
        rows = np.empty(len(words), int)
        rows[places] = np.arange(1, len(both), 2)
        ids = renumber(found.ids, places) if len(words) < len(places) else found.ids
        terms = both.take(arrow_of(rows))
        documents = Documents(words, terms, ids, found.offsets, fields, marks=found.marks)
        return documents, found, analysed

    def _analyse(self, spaced: pa.Array) -> pa.Array:
        """Each word's standard spelling and its token, with a space after each."""
        lexicon, stop_words = self.lexicon, self._stop_word_set
        words = str(bytes_of(spaced)[0].data, "utf-8").split()
        if self.normalize:
            reseated = map(lexicon.reseat_hamza, words) if self.edition > FIRST_EDITION else words
            words = list(map(lexicon.respell, reseated))
        terms = list(map(lexicon.stem, words)) if self.stem else words
        terms = list(map(lexicon.lemma, terms)) if self.lemmatize else terms
        tested = terms if self.order == "original" else words
        return strings_of(
            f"{word}  "
            if key in stop_words or (self.drop_ascii and term.isascii())
            else f"{word} {term} "
            for word, term, key in zip(words, terms, tested, strict=True)
        )

    @cached_property
    def _stop_word_set(self) -> frozenset[str]:
        return frozenset(self.stop_words)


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
