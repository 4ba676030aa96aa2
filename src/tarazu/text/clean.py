"""Raw texts to words as integer ids.

Texts are cut at spaces into chunks, which Arrow dictionary-encodes. A corpus has few distinct
chunks, and only those are read by Python.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.parallel import run_jobs
from tarazu.ragged import offsets_of, ranges, select, shards
from tarazu.strings import arrow_of, bytes_of, distinct, one_array, strings_from, strings_of
from tarazu.text.joining import join_parts
from tarazu.text.lexicon import Lexicon
from tarazu.text.markup import MARKUP_SIGNS, strip_markup
from tarazu.text.spelling import BREAK, FIRST_EDITION, close_up, find_words, fold_letters

SHARD_BYTES = 4 << 20

_SPACE_AND_CONTROLS = "".join(map(chr, range(ord(" ") + 1)))


def split_words(texts: pa.Array) -> tuple[pa.Array, Ints, Ints]:
    """Folded, closed-up words that depend on no setting and no lexicon.

    Row ids are hashes of these words, so they stay with the first edition of the spelling rules.
    Returns the distinct words, the int32 id of each word in the texts, and each text's bounds.
    """
    words, ids, offsets = read_words([texts], Lexicon.of({}), FIRST_EDITION)
    return strings_of(words), ids, offsets


def plain_text(texts: pa.Array) -> pa.Array:
    """`texts` with no tags, entities or scripts. Spelling and punctuation stay as typed."""
    texts = one_array(texts)
    data, offsets = bytes_of(texts)
    is_sign = np.zeros(len(data), bool)
    for sign in MARKUP_SIGNS:
        is_sign |= data == sign
    marked = np.flatnonzero(np.diff(np.searchsorted(np.flatnonzero(is_sign), offsets)))
    if not len(marked):
        return texts
    stripped = strings_of(map(strip_markup, texts.take(arrow_of(marked)).to_pylist()))
    sources = np.arange(len(texts))
    sources[marked] = len(texts) + np.arange(len(marked))
    return pa.concat_arrays([texts, stripped]).take(arrow_of(sources))


def fold_spelling(text: str) -> str:
    """A key that is the same however a label or a column's name was typed."""
    return " ".join(close_up(fold_letters(text)).split())


def read_words(
    columns: Sequence[pa.Array], lexicon: Lexicon | None, edition: int
) -> tuple[list[str], Ints, Ints]:
    """Distinct words, ids, and the bounds of one run for each cell, row by row.

    `edition` is that of the spelling rules. With no lexicon, words are left as they were typed.
    """
    columns = [one_array(column) for column in columns]
    row_offsets = np.sum([bytes_of(column)[1] for column in columns], axis=0)
    # A plain slice would take its whole column along to a worker.
    jobs = [
        [strings_from(*bytes_of(column[rows])) for column in columns]
        for rows in shards(row_offsets, SHARD_BYTES)
    ]
    cuts = run_jobs(_cut, jobs, "Tokenizing")
    words, ids, offsets = _find_words(cuts, lexicon is not None, edition)
    if lexicon is not None:
        words, ids, offsets = join_parts(words, ids, offsets, lexicon, edition)
    ids, offsets = select(ids, offsets, ids != words.index(BREAK))
    used = np.zeros(len(words), bool)
    used[ids] = True
    new_ids = np.cumsum(used, dtype=np.int32) - 1
    return [words[position] for position in np.flatnonzero(used).tolist()], new_ids[ids], offsets


def _cut(columns: list[pa.Array]) -> tuple[pa.Array, Ints, Ints]:
    """Distinct chunks, ids and each cell's bounds. A chunk keeps the space that ends it."""
    texts = columns[0]
    if len(columns) > 1:
        by_row = np.arange(len(columns) * len(texts)).reshape(len(columns), -1).T.ravel()
        texts = pa.concat_arrays(columns).take(arrow_of(by_row))
    data, offsets = bytes_of(plain_text(texts))
    is_bound = np.empty(len(data) + 1, bool)
    np.less_equal(data, ord(" "), out=is_bound[1:])
    is_bound[offsets] = True
    bounds = np.flatnonzero(is_bound)
    return *distinct(strings_from(data, bounds)), np.searchsorted(bounds, offsets)


def _find_words(
    cuts: list[tuple[pa.Array, Ints, Ints]], normalize: bool, edition: int
) -> tuple[list[str], Ints, Ints]:
    """Replace each chunk of each shard by the words in it, BREAK among them."""
    chunks, chunk_ids = distinct(pa.concat_arrays([chunks for chunks, _, _ in cuts]))
    lines = [chunk.rstrip(_SPACE_AND_CONTROLS) for chunk in chunks.to_pylist()]
    id_of = {"\n": -1, BREAK: 0}
    found = find_words("\n".join([*lines, ""]), normalize, edition)
    spelt = np.array([id_of.setdefault(word, len(id_of) - 1) for word in found], np.int32)
    ends = np.flatnonzero(spelt < 0)
    sizes = np.diff(ends, prepend=-1) - 1

    ids, lengths, first = [], [], 0
    for shard_chunks, local_ids, offsets in cuts:
        in_text = chunk_ids[first : first + len(shard_chunks)].take(local_ids)
        first += len(shard_chunks)
        size = sizes.take(in_text)
        ids.append(spelt.take(ranges(ends.take(in_text) - size, size)))
        lengths.append(np.diff(offsets_of(size)[offsets]))
    return list(id_of)[1:], np.concatenate(ids), offsets_of(np.concatenate(lengths))
