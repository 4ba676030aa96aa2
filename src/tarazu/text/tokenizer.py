"""Articles to tokens: standard spellings, stop words, stems and lemmas, each word done once."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tarazu.errors import InputError
from tarazu.ragged import renumber, select, starts_a_run
from tarazu.strings import arrow_of, strings_of
from tarazu.text.documents import FIELDS, Documents, fields_of
from tarazu.text.keys import byte_keys
from tarazu.text.lexicon import Lexicon, hazm_lexicon, hazm_stop_words
from tarazu.text.memo import Analysis, Memo
from tarazu.text.spelling import FIRST_EDITION, LATEST_EDITION
from tarazu.text.word_ids import FIRST_WORD
from tarazu.text.words import WordReader, Words, word_array

ORDERS = ("stop_words_first", "original")
_NO_MEMO = Memo()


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
    memo: Memo = _NO_MEMO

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
        listed = as_bodies(hazm_stop_words() if stop_words is None else stop_words)
        words = tokenizer.encode(listed).words.to_pylist()
        return replace(tokenizer, stop_words=tuple(sorted(words)))

    def encode(self, articles: pa.Table) -> Documents:
        """The words and tokens of those columns of `articles` that FIELDS names."""
        fields = _text_fields(articles)
        words = self._reader.read([articles[name] for name in fields])
        return self._documents(words, self._analyse(words.new), fields)

    def encode_corpus(self, articles: pa.Table) -> tuple[Self, Documents]:
        """`encode`, with a tokenizer that remembers their words and so reads others faster."""
        fields, blank = _text_fields(articles), replace(self, memo=_NO_MEMO)
        words = blank._reader.read([articles[name] for name in fields])
        analysis = blank._analyse(words.new)
        uses = np.zeros(FIRST_WORD + len(words.new), int)
        np.add.at(uses, words.ids, 1)
        memo = Memo.of(words.spelt, word_array(words.new), analysis, uses)
        return replace(self, memo=memo), blank._documents(words, analysis, fields)

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's tokens, in order."""
        documents = self.encode(as_bodies(texts))
        terms = np.array(documents.terms.to_pylist(), object)
        ids, offsets = select(documents.ids, documents.offsets, (terms != "")[documents.ids])
        return [terms.take(ids[start:end]).tolist() for start, end in pairwise(offsets.tolist())]

    def _analyse(self, words: list[str]) -> Analysis:
        lexicon, stop_words = self.lexicon, self._stop_word_set
        if self.normalize:
            reseated = map(lexicon.reseat_hamza, words) if self.edition > FIRST_EDITION else words
            words = list(map(lexicon.respell, reseated))
        terms = list(map(lexicon.stem, words)) if self.stem else words
        terms = list(map(lexicon.lemma, terms)) if self.lemmatize else terms
        tested = terms if self.order == "original" else words
        forms = word_array(
            [
                f"{word} "
                if key in stop_words or (self.drop_ascii and term.isascii())
                else f"{word} {term}"
                for word, term, key in zip(words, terms, tested, strict=True)
            ]
        )
        return Analysis(forms, byte_keys(forms).reshape(-1, 2))

    def _documents(self, words: Words, new: Analysis, fields: tuple[str, ...]) -> Documents:
        """With only the words in use, in the order of their keys. It renumbers `words.ids`."""
        first_new = FIRST_WORD + len(self.memo.keys)
        is_used = np.zeros(first_new + len(words.new), bool)
        is_used[words.ids] = True
        used = is_used.nonzero()[0]
        n_known = used.searchsorted(first_new)
        known = Analysis(self.memo.forms, self.memo.keys).take(used[:n_known] - FIRST_WORD)
        forms, keys = pa.concat_arrays([known.forms, new.forms]), np.vstack([known.keys, new.keys])
        rows = np.concatenate([np.arange(n_known), used[n_known:] + (n_known - first_new)])
        order = keys[rows, 0].argsort(kind="stable")  # which finds the known ones sorted already
        rows = rows.take(order)
        is_first = starts_a_run(keys[rows, 0])  # two ways to type a word may have become one
        new_ids = np.empty(len(is_used), np.int32)
        new_ids[used.take(order)] = is_first.cumsum() - 1
        rows = rows[is_first]
        forms = forms.take(arrow_of(np.concatenate([2 * rows, 2 * rows + 1])))
        documents = Documents(
            forms[: len(rows)],
            forms[len(rows) :],
            renumber(words.ids, new_ids),
            words.offsets,
            fields,
            marks=words.marks,
        )
        vars(documents).update(keys=keys[rows, 0], term_keys=keys[rows, 1])
        return documents

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _reader(self) -> WordReader:
        return WordReader(self.lexicon if self.normalize else None, self.edition, self.memo)

    @cached_property
    def _stop_word_set(self) -> frozenset[str]:
        return frozenset(self.stop_words)


def _text_fields(articles: pa.Table) -> tuple[str, ...]:
    if not (fields := fields_of(articles)):
        raise InputError(f"The articles have no text. Name a column {', '.join(FIELDS)}.")
    return fields


@cache
def default_tokenizer() -> Tokenizer:
    """The tokenizer with every setting at its default, built once."""
    return Tokenizer.build()


def tokenize(texts: Iterable[str]) -> list[list[str]]:
    """The tokens of each text, as the default pipeline makes them."""
    return default_tokenizer().tokenize(texts)


def as_bodies(texts: Iterable[str]) -> pa.Table:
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
