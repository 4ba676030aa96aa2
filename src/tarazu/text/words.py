"""Raw texts to words as integer ids.

A corpus has few distinct chunks, and only those that a memo lacks are read by Python.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints, find_sorted
from tarazu.memory import release_memory
from tarazu.ragged import insert, offsets_of, renumber
from tarazu.strings import arrow_of, bytes_of, strings_between, strings_from
from tarazu.text.clean import cut_into_chunks
from tarazu.text.joining import join_parts
from tarazu.text.keys import byte_keys
from tarazu.text.lexicon import Lexicon
from tarazu.text.memo import Memo, Spelt
from tarazu.text.spelling import CODE_EDITION, FIRST_EDITION, fold_text, folded_words, typed_words
from tarazu.text.word_ids import END, FIRST_WORD, NON_WORDS, WordIds

_SHARDS_TO_RELEASE = 16  # whose memory is worth handing back


class Words(NamedTuple):
    """Runs of words, laid end to end.

    Attributes:
        ids: (n_words_in_text,) int32, as `WordIds` gives them.
        offsets: (n_runs + 1,) bounds in `ids`.
        marks: (n_words_in_text,) as in `Documents`.
        new: The words that the memo lacks, in the order of their ids. Some may be in no run.
        spelt: The chunks that the memo lacks.
    """

    ids: Ints
    offsets: Ints
    marks: Ints
    new: list[str]
    spelt: Spelt


class WordReader:
    """Reads words by one `edition` of the spelling rules, under which `memo` was made.

    With no lexicon, words are left as they were typed.
    """

    def __init__(self, lexicon: Lexicon | None, edition: int, memo: Memo) -> None:
        self.lexicon, self.edition, self.chunk_keys = lexicon, edition, memo.chunk_keys
        self.chunk_runs = _packed(memo.chunk_ids, memo.chunk_offsets)
        self.known = NON_WORDS + memo.words.to_pylist()
        self.known_ids = dict(zip(self.known, count()))
        self.known_roles = lexicon.roles.of(self.known) if lexicon else np.empty(0, np.int32)

    def read(self, columns: Sequence[pa.Array]) -> Words:
        """One run for each cell, row by row."""
        chunks, shards = cut_into_chunks(columns, self.edition >= CODE_EDITION)
        word_ids = WordIds(self.known, self.known_ids)
        runs, run_of_chunk, spelt = self._look_up(chunks, word_ids)
        if self.lexicon:
            roles = np.concatenate([self.known_roles, self.lexicon.roles.of(word_ids.new)])
        stream = bytearray(), bytearray(), bytearray()  # these grow in place: a join would copy
        while shards:
            if len(shards) % _SHARDS_TO_RELEASE == 0:
                release_memory()
            chunk_ids, local_ids, offsets = shards.pop(0)
            in_text = insert(run_of_chunk.take(chunk_ids).take(local_ids), offsets[1:], 0)
            ids: Ints = bytes_of(runs.take(arrow_of(in_text)))[0].view(np.int32)
            if self.lexicon:
                ids = join_parts(ids, roles.take(ids), word_ids, self.lexicon, self.edition)
            for whole, part in zip(stream, _words_and_marks(ids), strict=True):
                whole += part.data
        ids, marks = np.frombuffer(stream[0], np.int32), np.frombuffer(stream[1], np.uint8)
        return Words(ids, offsets_of(np.frombuffer(stream[2], np.intp)), marks, word_ids.new, spelt)

    def _look_up(self, chunks: pa.Array, word_ids: WordIds) -> tuple[pa.Array, Ints, Spelt]:
        """Runs of ids, of which the first is END alone, each chunk's run, and `Words.spelt`."""
        keys = byte_keys(chunks if len(self.chunk_keys) else chunks[:0])
        known, rows = find_sorted(self.chunk_keys, keys)
        run_of_chunk = np.zeros(len(chunks), np.int32)
        run_of_chunk[known] = np.arange(1, len(known) + 1)
        new = (run_of_chunk == 0).nonzero()[0]
        run_of_chunk[new] = np.arange(len(known) + 1, len(chunks) + 1)

        chunks = chunks.take(arrow_of(new))
        ids = np.array(word_ids.of(self._spell(chunks)), np.int32)
        is_end = ids == END
        offsets = np.zeros(len(new) + 1, np.int64)
        offsets[1:] = is_end.nonzero()[0] - np.arange(len(new))
        ids = ids[~is_end]
        runs = _END_RUN, self.chunk_runs.take(arrow_of(rows)), _packed(ids, offsets)
        return pa.concat_arrays(runs), run_of_chunk, Spelt(chunks, ids, offsets)

    def _spell(self, chunks: pa.Array) -> list[str]:
        """Each chunk's words and marks, and then a LINE_END."""
        data, offsets = bytes_of(chunks)
        text = str(insert(data, offsets[1:], ord("\n")).data, "utf-8")
        if self.lexicon is None:
            return typed_words(text)
        text = fold_text(text, self.edition)
        if self.edition > FIRST_EDITION:
            text = self.lexicon.split_participles(text)
        return folded_words(text)


def split_words(texts: pa.Array) -> tuple[pa.Array, Ints, Ints]:
    """Folded, closed-up words that depend on no setting and no lexicon.

    Row ids are hashes of these words, so they stay with the first edition of the spelling rules.
    Returns the distinct words, the int32 id of each word in the texts, and each text's bounds.
    """
    ids, offsets, _, words, _ = WordReader(Lexicon.of({}), FIRST_EDITION, Memo()).read([texts])
    new_ids = np.zeros(FIRST_WORD + len(words), np.int32)
    new_ids[ids] = 1
    used = new_ids.nonzero()[0]
    new_ids[used] = np.arange(len(used))
    return word_array(words).take(arrow_of(used - FIRST_WORD)), renumber(ids, new_ids), offsets


def word_array(words: list[str]) -> pa.Array:
    """As `strings_of`, but quicker. A space in one of `words` makes it two."""
    return strings_between(" ".join([*words, ""]), " ")


def _packed(ids: Ints, offsets: Ints) -> pa.Array:
    """Runs of int32 as strings of bytes, which Arrow gathers three times as fast as NumPy can."""
    return strings_from(ids.view(np.uint8), offsets * np.int64(ids.itemsize))


def _words_and_marks(ids: Ints) -> tuple[Ints, ...]:
    """The words of a stream, the mark after each, and how many of them each run has."""
    places = (ids >= FIRST_WORD).nonzero()[0]
    following = ids[1:].take(places)
    marks = following.astype(np.uint8) * (following < END)
    lengths = places.searchsorted((ids == END).nonzero()[0])
    lengths[1:] -= lengths[:-1].copy()
    return ids.take(places), marks, lengths


_END_RUN = _packed(np.array([END], np.int32), np.arange(2))
