"""Raw texts to words as integer ids.

Texts are cut at spaces into chunks, which Arrow dictionary-encodes. A corpus has few distinct
chunks, and only those that are new are read by Python.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.memory import release_memory
from tarazu.parallel import run_jobs
from tarazu.ragged import insert, offsets_of, ranges, renumber, shards
from tarazu.strings import (
    arrow_of,
    bytes_of,
    distinct,
    one_array,
    strings_between,
    strings_from,
    strings_of,
)
from tarazu.text.joining import Vocabulary
from tarazu.text.keys import byte_keys
from tarazu.text.lexicon import Lexicon
from tarazu.text.markup import MARKUP_SIGNS, strip_markup
from tarazu.text.memo import Keyed, Memo
from tarazu.text.spelling import (
    CODE_EDITION,
    FIRST_EDITION,
    MARKS,
    close_up,
    find_words,
    fold_letters,
)

SHARD_BYTES = 4 << 20
_SHARDS_TO_RELEASE = 16  # whose memory is worth handing back

_NO_LEXICON = Lexicon.of({})
# These take the first ids in every stream. The first ends a run: like a mark, it is never joined.
_NON_WORDS = strings_of(sign + " " for sign in "$" + MARKS)


class Words(NamedTuple):
    """Runs of words, laid end to end.

    Attributes:
        spaced: The words in use, with a space after each. A joined one may be there twice.
        ids: (n_words_in_text,) int32 positions in `spaced`.
        offsets: (n_runs + 1,) bounds in `ids`.
        marks: (n_words_in_text,) as in `Documents`.
        chunks, spelt: The distinct chunks, and what a memo would hold for each.
    """

    spaced: Keyed
    ids: Ints
    offsets: Ints
    marks: Ints
    chunks: Keyed
    spelt: pa.Array


def split_words(texts: pa.Array) -> tuple[pa.Array, Ints, Ints]:
    """Folded, closed-up words that depend on no setting and no lexicon.

    Row ids are hashes of these words, so they stay with the first edition of the spelling rules.
    Returns the distinct words, the int32 id of each word in the texts, and each text's bounds.
    """
    spaced, ids, offsets, *_ = read_words([texts], _NO_LEXICON, FIRST_EDITION, Memo())
    words, places = distinct(strings_between(bytes_of(spaced.strings)[0], " "))
    return words, renumber(ids, places), offsets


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


def read_words(
    columns: Sequence[pa.Array], lexicon: Lexicon | None, edition: int, memo: Memo
) -> Words:
    """One run for each cell, row by row.

    `edition` is that of the spelling rules. With no lexicon, words are left as they were typed.
    `memo` holds each chunk's words under those same two.
    """
    columns = [one_array(column) for column in columns]
    row_offsets = sum(bytes_of(column)[1] for column in columns)
    # A plain slice would take its whole column along to a worker.
    jobs = [
        [strings_from(*bytes_of(column[rows])) for column in columns]
        for rows in shards(np.asarray(row_offsets), SHARD_BYTES)
    ]
    cuts = run_jobs(partial(_cut_cells, edition), jobs, "Tokenizing")
    strings, places = distinct(pa.concat_arrays([chunks for chunks, _, _ in cuts]))
    chunks = Keyed(strings, byte_keys(strings))
    spelt = memo.look_up(chunks, partial(_spell, lexicon, edition))
    found, found_ids, bounds = _cut(pa.concat_arrays([_NON_WORDS, spelt]))
    sizes, places = bounds[1:] - bounds[:-1], places + np.int64(len(_NON_WORDS))
    vocabulary = Vocabulary(found, lexicon)
    found_ids = found_ids.astype(np.intp)
    stream = bytearray(), bytearray(), bytearray()  # these grow in place, where a join would copy
    while cuts:
        if len(cuts) % _SHARDS_TO_RELEASE == 0:
            release_memory()
        shard_chunks, local_ids, offsets = cuts.pop(0)
        in_text = insert(places.take(local_ids), offsets[1:], 0)
        places = places[len(shard_chunks) :]
        ids = found_ids.take(ranges(bounds.take(in_text), sizes.take(in_text)))
        for whole, part in zip(stream, _runs(vocabulary.join_parts(ids, edition)), strict=True):
            whole += part.data
    ids, marks = np.frombuffer(stream[0], np.int32), np.frombuffer(stream[1], np.uint8)
    lengths = np.frombuffer(stream[2], np.intp)
    words = _in_use(vocabulary, ids)
    return Words(words, ids, offsets_of(lengths), marks, chunks, spelt)


def _cut_cells(edition: int, columns: list[pa.Array]) -> tuple[pa.Array, Ints, Ints]:
    texts = columns[0]
    if len(columns) > 1:
        by_row = np.arange(len(columns) * len(texts)).reshape(len(columns), -1).T.ravel()
        texts = pa.concat_arrays(columns).take(arrow_of(by_row))
    chunks, ids, bounds = _cut(plain_text(texts, edition >= CODE_EDITION))
    return chunks, ids.astype(np.min_scalar_type(len(chunks))), bounds


def _cut(texts: pa.Array) -> tuple[pa.Array, Ints, Ints]:
    """Distinct chunks, ids and each text's bounds. A chunk keeps the space that ends it."""
    data, offsets = bytes_of(texts)
    is_bound = np.empty(len(data) + 1, bool)
    np.less_equal(data, ord(" "), out=is_bound[1:])
    is_bound[offsets] = True
    bounds = is_bound.nonzero()[0]
    return *distinct(strings_from(data, bounds)), bounds.searchsorted(offsets)


def _spell(lexicon: Lexicon | None, edition: int, chunks: pa.Array) -> pa.Array:
    """Each chunk's words and marks, with a space after each."""
    data, offsets = bytes_of(chunks)
    lines = insert(np.maximum(data, ord(" ")), offsets[1:], ord("\n"))
    text = " ".join([*find_words(str(lines.data, "utf-8"), lexicon is not None, edition), ""])
    if lexicon is not None and edition > FIRST_EDITION:
        text = lexicon.split_participles(text)
    return strings_between(text.replace("\n ", "\n"), "\n")


def _runs(ids: Ints) -> tuple[Ints, ...]:
    """The words of a stream, the mark after each, and how many of them each run has."""
    places = (ids >= len(_NON_WORDS)).nonzero()[0]
    following = ids[1:].take(places)
    marks = following.astype(np.uint8) * (following < len(_NON_WORDS))
    ends = np.concatenate([[0], places.searchsorted((ids == 0).nonzero()[0])])
    return ids.take(places).astype(np.int32), marks, ends[1:] - ends[:-1]


def _in_use(vocabulary: Vocabulary, ids: Ints) -> Keyed:
    """Only the words in use, to which `ids` are renumbered."""
    new_ids = np.zeros(len(vocabulary.keys), np.int32)
    new_ids[ids] = 1
    used = new_ids.nonzero()[0]
    new_ids[used] = np.arange(len(used))
    renumber(ids, new_ids)
    words = pa.concat_arrays(vocabulary.arrays).take(arrow_of(used))
    return Keyed(words, vocabulary.keys.take(used))
