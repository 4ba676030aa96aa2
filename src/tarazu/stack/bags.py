"""Articles as weighted bags of words or of word pairs, with nothing learnt yet.

A feature is known by its key, a hash, so that a vocabulary is one sorted array. Saved models hold
these keys, so the hash functions are part of the file format. Columns are ordered by key, never by
word id, so that a row's sums run in the same order whatever else is in its batch.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, eye_array

from tarazu.arrays import Floats, Ints
from tarazu.ragged import offsets_of, ranges, starts_a_run
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents

# News opens with its subject: a word this far in counts half as much as the first.
HALFWAY_WORD = 15
# Only models of format 1 read an article's fields apart, and they weigh these more.
FIELD_WEIGHTS = {"title": 2.0, "tags": 2.0}
# A word's lemma against one of its letter n-grams, of which it has about twelve.
LEMMA_WEIGHT = 3.5
# Later pairs weigh so little that they add time and no accuracy.
PAIRED_WORDS = 200
GRAM_SIZES = (3, 4, 5)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Bag(NamedTuple):
    """The articles' features are `counts @ parts`, a product too large to be worth forming.

    Attributes:
        counts: (n_articles, n_units) how much each article has of each word, or of each pair.
        parts: (n_units, n_keys) the features that make up each unit.
        keys: (n_keys,) each feature's key, ascending.
    """

    counts: csr_array
    parts: csr_array
    keys: Ints


def bag_of_words(documents: Documents) -> Bag:
    """A bag whose units are words, made of letter n-grams and, but for stop words, a lemma."""
    used, _, ids = _used_words(documents, documents.ids)
    grams, bounds = gram_keys(documents.words.take(arrow_of(used)))
    lemmas = string_keys(documents.terms.take(arrow_of(used)))
    has_lemma = lemmas != 0
    starts = bounds[:-1][has_lemma]
    keys, columns = distinct_keys(np.insert(grams, starts, lemmas[has_lemma]))
    values = np.insert(np.ones(len(grams), np.float32), starts, LEMMA_WEIGHT)
    parts = _summed(values, columns, offsets_of(np.diff(bounds) + has_lemma), len(keys))

    weights = _position_weights(np.diff(documents.article_offsets))
    runs = np.diff(documents.offsets).reshape(-1, len(documents.fields))
    for column, field in enumerate(documents.fields):
        if field in FIELD_WEIGHTS:
            starts = documents.offsets[column : -1 : len(documents.fields)]
            weights[ranges(starts, runs[:, column])] = FIELD_WEIGHTS[field]
    return Bag(_counts(weights, ids, documents.article_offsets, len(used)), parts, keys)


def bag_of_pairs(documents: Documents) -> Bag:
    """A bag of the word bigrams in each article's opening, stop words included."""
    bounds = documents.article_offsets
    lengths = np.diff(bounds).clip(max=PAIRED_WORDS)
    _, word_keys, ids = _used_words(documents, documents.ids[ranges(bounds[:-1], lengths)])
    pairs = (lengths - 1).clip(min=0)
    firsts = ranges(offsets_of(lengths)[:-1], pairs)
    keys, columns = distinct_keys(combine_keys(word_keys[ids[firsts]], word_keys[ids[firsts + 1]]))
    counts = _counts(_position_weights(pairs), columns, offsets_of(pairs), len(keys))
    return Bag(counts, eye_array(len(keys), dtype=np.float32, format="csr"), keys)


def _used_words(documents: Documents, ids: Ints) -> tuple[Ints, Ints, Ints]:
    """The words that `ids` uses in order of key, their keys, and `ids` as positions among them."""
    is_used = np.zeros(len(documents.words), bool)
    is_used[ids] = True
    used = np.flatnonzero(is_used)
    keys = string_keys(documents.words.take(arrow_of(used)))
    order = np.argsort(keys)
    places = np.zeros(len(is_used), np.int32)
    places[used[order]] = np.arange(len(used))
    return used[order], keys[order], places[ids]


def _position_weights(lengths: Ints) -> Floats:
    """The weight of each place in runs of these lengths."""
    places = ranges(np.zeros_like(lengths), lengths).astype(np.float32)
    return HALFWAY_WORD / (HALFWAY_WORD + places)


def _counts(weights: Floats, columns: Ints, bounds: Ints, width: int) -> csr_array:
    """Square roots of summed weights: a repeat says less than a first mention."""
    counts = _summed(weights, columns, bounds, width)
    np.sqrt(counts.data, out=counts.data)
    return counts


def _summed(values: Floats, columns: Ints, bounds: Ints, width: int) -> csr_array:
    index = np.int32 if len(values) < 2**31 else np.int64
    matrix = csr_array(
        (values, columns.astype(index), bounds.astype(index)), (len(bounds) - 1, width)
    )
    matrix.sum_duplicates()
    return matrix


def combine_keys(first: Ints, second: Ints) -> Ints:
    """The uint64 keys of each of `first` followed by each of `second`."""
    mixed = first * _ODD
    mixed ^= mixed >> 29
    mixed += second
    mixed *= _ODD
    mixed ^= mixed >> 32
    return mixed


def string_keys(strings: pa.Array) -> Ints:
    """One key per string. The empty string's is 0."""
    letters, bounds = _padded_letters(strings)
    lengths = np.diff(bounds)
    places = ranges(np.zeros_like(lengths), lengths).astype(np.uint64)
    return np.add.reduceat(combine_keys(letters, places), bounds[:-1]) * (lengths > 2)


def gram_keys(strings: pa.Array) -> tuple[Ints, Ints]:
    """The keys of each string's letter n-grams, and the bounds of each string's run of them."""
    letters, bounds = _padded_letters(strings)
    starting_here = [letters]
    for shift in range(1, max(GRAM_SIZES)):
        starting_here.append(combine_keys(starting_here[-1], np.roll(letters, -shift)))
    room = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(letters))
    fits = room[:, None] >= GRAM_SIZES
    keys = np.column_stack([starting_here[size - 1] for size in GRAM_SIZES])
    return keys[fits], offsets_of(np.searchsorted(GRAM_SIZES, room, "right"))[bounds]


def distinct_keys(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct upper halves of `keys`, ascending, and each key's position among them.

    With 32 bits, under one unknown feature in 10,000 passes for a known one. The freed bits carry
    each key's place through a plain sort, which is several times quicker than an argsort.
    """
    packed = keys >> 32 << 32
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    halves = (packed >> 32).astype(np.uint32)
    is_first = starts_a_run(halves)
    positions = np.empty(len(keys), np.int32)
    positions[packed.astype(np.uint32)] = np.cumsum(is_first, dtype=np.int32) - 1
    return halves[is_first], positions


def _padded_letters(strings: pa.Array) -> tuple[Ints, Ints]:
    """Code points, with a space on either side of each string to mark its edges, and bounds."""
    items = strings.to_pylist()
    text = f" {'  '.join(items)} " if items else ""
    lengths = np.fromiter(map(len, items), np.int64, len(items)) + 2
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64), offsets_of(lengths)
