"""Articles as weighted bags of words or of word pairs, with nothing learnt yet.

Columns are ordered by key, never by word id, so that a row's sums run in the same order whatever
else is in its batch.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from tarazu.arrays import Floats, Ints
from tarazu.ragged import offsets_of, ranges
from tarazu.stack.keys import chain, distinct_keys, gram_keys, string_keys
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents

# News opens with its subject: a word this far in counts half as much as the first.
HALFWAY_WORD = 15
# Titles and tags name the subject outright, so their words count more, wherever they stand.
FIELD_WEIGHTS = {"title": 2.0, "tags": 2.0}
# A word's lemma against one of its letter n-grams, of which it has about twelve.
LEMMA_WEIGHT = 3.5
# Later pairs weigh so little that they add time and no accuracy.
PAIRED_WORDS = 200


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
    """Each word's parts are its letter n-grams and, unless it is a stop word, its lemma."""
    used, _, ids = _used_words(documents, documents.ids)
    grams, bounds = gram_keys(documents.words.take(arrow_of(used)))
    lemmas = string_keys(documents.terms.take(arrow_of(used)))
    has_lemma = lemmas != 0
    starts = bounds[:-1][has_lemma]
    keys, columns = distinct_keys(np.insert(grams, starts, lemmas[has_lemma]))
    values = np.insert(np.ones(len(grams), np.float32), starts, LEMMA_WEIGHT)
    parts = _summed(values, columns, offsets_of(np.diff(bounds) + has_lemma), len(keys))

    weights = _fading(np.diff(documents.article_offsets))
    runs = np.diff(documents.offsets).reshape(-1, len(documents.fields))
    for column, field in enumerate(documents.fields):
        if field in FIELD_WEIGHTS:
            starts = documents.offsets[column : -1 : len(documents.fields)]
            weights[ranges(starts, runs[:, column])] = FIELD_WEIGHTS[field]
    return Bag(_counts(weights, ids, documents.article_offsets, len(used)), parts, keys)


def bag_of_pairs(documents: Documents) -> Bag:
    """Adjacent words of each article's opening, stop words included."""
    bounds = documents.article_offsets
    lengths = np.diff(bounds).clip(max=PAIRED_WORDS)
    _, word_keys, ids = _used_words(documents, documents.ids[ranges(bounds[:-1], lengths)])
    pairs = (lengths - 1).clip(min=0)
    firsts = ranges(offsets_of(lengths)[:-1], pairs)
    keys, columns = distinct_keys(chain(word_keys[ids[firsts]], word_keys[ids[firsts + 1]]))
    counts = _counts(_fading(pairs), columns, offsets_of(pairs), len(keys))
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


def _fading(lengths: Ints) -> Floats:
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
