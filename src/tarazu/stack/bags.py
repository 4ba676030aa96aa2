"""Articles as weighted bags of words or of word pairs, with nothing learnt yet.

A feature is known by its key, a hash, so that a vocabulary is one sorted array. Columns are ordered
by key, never by word id, so that a row's sums run in the same order whatever else is in its batch.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from tarazu.arrays import Floats, Ints
from tarazu.memory import release_files, release_memory
from tarazu.ragged import insert, offsets_of, ranges, renumber, shards, starts_a_run
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents
from tarazu.text.keys import combine_keys, gram_keys, string_keys

# A stored view says which edition of the features it reads. The first passed over punctuation, and
# gave some lemmas the key of their anagrams.
EDITION = 2
# News opens with its subject: a word this far in counts half as much as the first.
HALFWAY_WORD = 15
# Only models of format 1 read an article's fields apart, and they weigh these more.
FIELD_WEIGHTS = {"title": 2.0, "tags": 2.0}
# A word's lemma against one of its letter n-grams, of which it has about twelve.
LEMMA_WEIGHT = 3.5
# Later pairs weigh so little that they add time and no accuracy.
PAIRED_WORDS = 200
BLOCK_WORDS = 1 << 21


class Parts(NamedTuple):
    """What units, such as words, are made of.

    Attributes:
        amounts: (n_units, n_keys) how much each unit has of each feature.
        keys: (n_keys,) each feature's key, ascending.
    """

    amounts: csr_array
    keys: Ints


def count_words(documents: Documents) -> tuple[csc_array, Ints]:
    """(n_articles, m) weighted counts of the m words in use, and those words' ids, by key."""
    return _by_blocks(_count_words, documents, documents.in_use)


def _count_words(documents: Documents, offsets: Ints) -> tuple[csc_array, Ints]:
    used, columns = documents.in_use(documents.ids[offsets[0] : offsets[-1]])
    offsets, fields = offsets - offsets[0], documents.fields
    bounds = offsets[:: len(fields)]
    weights = _position_weights(bounds[1:] - bounds[:-1])
    for column, field in enumerate(fields):
        if field in FIELD_WEIGHTS:
            starts, ends = (offsets[column + at :: len(fields)] for at in (0, 1))
            starts = starts[: len(bounds) - 1]
            weights[ranges(starts, ends - starts)] = FIELD_WEIGHTS[field]
    return _counts(weights, columns, bounds, len(used)), used


def parts_of_words(documents: Documents, used: Ints, edition: int) -> Parts:
    """The letter n-grams and, but for stop words, the lemma of each of the words at `used`."""
    grams, bounds = gram_keys(documents.words.take(arrow_of(used)))
    lemmas = (documents.term_keys if edition > 1 else string_keys(documents.terms)).take(used)
    bounds += np.arange(len(bounds))
    features, is_gram = np.empty(bounds[-1], np.uint64), np.ones(bounds[-1], bool)
    is_gram[bounds[:-1]] = False
    features[is_gram], features[bounds[:-1]] = grams, lemmas
    keys, columns = distinct_keys(features)
    values = is_gram.astype(np.float32)
    values[bounds[:-1]] = LEMMA_WEIGHT * (lemmas != 0)
    amounts = _sparse(values, columns, bounds, len(keys))
    amounts.sum_duplicates()
    amounts.eliminate_zeros()
    return Parts(amounts, keys)


def count_pairs(documents: Documents, edition: int) -> tuple[csc_array, Ints]:
    """(n_articles, m) weighted counts of the bigrams in each opening, and their m keys.

    Stop words and punctuation marks are among their members.
    """
    count = partial(_count_pairs, edition)
    return _by_blocks(count, documents, lambda keys: distinct_keys(keys.astype(np.uint64) << 32))


def _count_pairs(edition: int, documents: Documents, offsets: Ints) -> tuple[csc_array, Ints]:
    bounds = offsets[:: len(documents.fields)]
    lengths = np.minimum(bounds[1:] - bounds[:-1], PAIRED_WORDS)
    places, bounds = ranges(bounds[:-1], lengths), offsets_of(lengths)
    word_keys = documents.keys if edition > 1 else string_keys(documents.words)
    members = word_keys.take(documents.ids.take(places))
    if edition > 1 and documents.marks is not None:
        marks = documents.marks.take(places)
        marked = marks.nonzero()[0]
        members = insert(members, marked + 1, marks[marked])
        bounds += marked.searchsorted(bounds)
    pairs = np.maximum(bounds[1:] - bounds[:-1] - 1, 0)
    joined = combine_keys(members[:-1], members[1:])
    keys, columns = distinct_keys(joined.take(ranges(bounds[:-1], pairs)))
    return _counts(_position_weights(pairs), columns, offsets_of(pairs), len(keys)), keys


def _by_blocks(
    count: Callable[[Documents, Ints], tuple[csc_array, Ints]],
    documents: Documents,
    merge: Callable[[Ints], tuple[Ints, Ints]],
) -> tuple[csc_array, Ints]:
    """`count` of a stretch of `documents.offsets` at a time: it takes far more room than it gives.

    `merge` gives the distinct units of all the blocks, and the position of each among them.
    """
    if len(documents.ids) <= BLOCK_WORDS:
        return count(documents, documents.offsets)
    blocks, units, fields = [], [], len(documents.fields)
    for rows in shards(documents.article_offsets, BLOCK_WORDS):
        counts, own = count(
            documents, documents.offsets[rows.start * fields : rows.stop * fields + 1]
        )
        blocks.append(counts.tocsr())
        units.append(own)
        release_files()
    merged, places = merge(np.concatenate(units))
    for block, columns in zip(
        blocks, np.split(places, np.cumsum([*map(len, units)])), strict=False
    ):
        block.resize(block.shape[0], len(merged))
        renumber(block.indices, columns)
    whole = vstack(blocks, format="csr")
    blocks.clear()
    release_memory()
    return whole.tocsc(), merged


def distinct_keys(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct upper halves of `keys`, ascending, and each key's position among them.

    With 32 bits, under one unknown feature in 10,000 passes for a known one.
    """
    halves = (keys >> 32).astype(np.uint32)
    # A radix sort in two passes, since NumPy's takes 16 bits at most.
    order = halves.astype(np.uint16).argsort(kind="stable")
    order = order.take((halves >> 16).astype(np.uint16).take(order).argsort(kind="stable"))
    halves = halves.take(order)
    is_first = starts_a_run(halves)
    positions = np.empty(len(keys), np.int32)
    positions[order] = is_first.cumsum(dtype=np.int32) - 1
    return halves[is_first], positions


def _position_weights(lengths: Ints) -> Floats:
    """The weight of each place in runs of these lengths."""
    by_place = HALFWAY_WORD / (HALFWAY_WORD + np.arange(lengths.max(initial=0), dtype=np.float32))
    return np.concatenate([by_place[:0], *(by_place[:length] for length in lengths.tolist())])


def _counts(weights: Floats, columns: Ints, bounds: Ints, width: int) -> csc_array:
    """Square roots of summed weights: a repeat says less than a first mention."""
    # Going by column is a counting sort, which brings a row's repeats together.
    counts = _sparse(weights, columns, bounds, width).tocsc()
    counts.sum_duplicates()
    np.sqrt(counts.data, out=counts.data)
    return counts


def _sparse(values: Floats, columns: Ints, bounds: Ints, width: int) -> csr_array:
    index = np.int32 if len(values) < 2**31 else np.int64
    indices = columns.astype(index, copy=False), bounds.astype(index)
    return csr_array((values, *indices), (len(bounds) - 1, width))
