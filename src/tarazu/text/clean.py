"""Raw texts to chunks: what lies between spaces once markup is gone, dictionary-encoded."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.parallel import run_jobs
from tarazu.ragged import shards
from tarazu.strings import arrow_of, bytes_of, distinct, one_array, strings_from, strings_of
from tarazu.text.markup import MARKUP_SIGNS, strip_markup
from tarazu.text.spelling import close_up, fold_letters

SHARD_BYTES = 4 << 20


class Shard(NamedTuple):
    """Some rows' cells. Its chunks are `chunk_ids[ids]`, and `offsets` bound each cell's."""

    chunk_ids: Ints
    ids: Ints
    offsets: Ints


def plain_text(texts: pa.Array, keep_code: bool = False) -> pa.Array:
    """`texts` with no tags, entities or scripts. Spelling and punctuation stay as typed."""
    texts = one_array(texts)
    data, offsets = bytes_of(texts)
    is_sign = np.zeros(len(data), bool)
    for sign in MARKUP_SIGNS:
        is_sign |= data == sign
    if not is_sign.any():
        return texts
    marked = np.flatnonzero(np.diff(np.searchsorted(np.flatnonzero(is_sign), offsets)))
    stripped = strings_of(
        strip_markup(t, keep_code) for t in texts.take(arrow_of(marked)).to_pylist()
    )
    sources = np.arange(len(texts))
    sources[marked] = len(texts) + np.arange(len(marked))
    return pa.concat_arrays([texts, stripped]).take(arrow_of(sources))


def fold_spelling(text: str) -> str:
    """A key that is the same however a label or a column's name was typed."""
    return " ".join(close_up(fold_letters(text)).split())


def cut_into_chunks(columns: Sequence[pa.Array], keep_code: bool) -> tuple[pa.Array, list[Shard]]:
    """The distinct chunks, each with the space that ends it, and every cell's, row by row."""
    columns = [one_array(column) for column in columns]
    if sum(column.get_total_buffer_size() for column in columns) <= SHARD_BYTES:
        chunks, ids, offsets = _cut(keep_code, columns)
        return chunks, [Shard(np.arange(len(chunks)), ids, offsets)]
    row_offsets = np.sum([bytes_of(column)[1] for column in columns], axis=0)
    # A plain slice would take its whole column along to a worker.
    jobs = [
        [strings_from(*bytes_of(column[rows])) for column in columns]
        for rows in shards(row_offsets, SHARD_BYTES)
    ]
    own_chunks, *rest = zip(*run_jobs(partial(_cut, keep_code), jobs, "Tokenizing"), strict=True)
    chunks, chunk_ids = distinct(pa.concat_arrays(own_chunks))
    by_shard = np.split(chunk_ids, np.cumsum([len(own) for own in own_chunks]))
    return chunks, list(map(Shard, by_shard, *rest))


def _cut(keep_code: bool, columns: list[pa.Array]) -> tuple[pa.Array, Ints, Ints]:
    texts = columns[0]
    if len(columns) > 1:
        by_row = np.arange(len(columns) * len(texts)).reshape(len(columns), -1).T.ravel()
        texts = pa.concat_arrays(columns).take(arrow_of(by_row))
    data, offsets = bytes_of(plain_text(texts, keep_code))
    # A line end or any other control character is a space, which leaves fewer distinct chunks.
    data, is_bound = np.maximum(data, ord(" ")), np.empty(len(data) + 1, bool)
    np.equal(data, ord(" "), out=is_bound[1:])
    is_bound[offsets] = True
    bounds = is_bound.nonzero()[0]
    chunks, ids = distinct(strings_from(data, bounds))
    return chunks, ids.astype(np.min_scalar_type(len(chunks))), bounds.searchsorted(offsets)
