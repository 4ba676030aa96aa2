"""Counts of n-grams, found on integers.

An n-gram's key is `prefix * n_tokens + last token`, where `prefix` numbers its first n - 1 tokens
among the kept (n - 1)-grams. It can pass `min_df` only if both (n - 1)-grams in it do, so each
length looks at fewer places than the one before.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from tarazu.arrays import Floats, Ints
from tarazu.errors import InputError
from tarazu.memory import release_memory
from tarazu.parallel import run_jobs
from tarazu.ragged import offsets_of, shards, starts_a_run
from tarazu.strings import bytes_of, distinct, strings_of
from tarazu.text.documents import FIELDS, Documents

# No token can be spelt like this, since < and > are punctuation.
UNKNOWN = "<unk>"
SHARD_WORDS = 1 << 18
# An article counts as this many more words, so that key * rows in a shard stays within 64 bits,
# and a shard's runs within 16.
_WORDS_PER_ARTICLE = 32
_MERGED_RANGES = 32


@dataclass(frozen=True, eq=False)
class NgramCounter:
    """The n-grams that `fit_ngrams` kept.

    Attributes:
        tokens: UNKNOWN, then each token that was not rare.
        keys: The sorted keys of the kept n-grams of each length, from 1.
        columns: Each key's column, or -1 if that length only leads to longer n-grams.
        field_weights: What a field's counts are multiplied by. A field not named has 1.
    """

    tokens: pa.Array
    keys: tuple[Ints, ...]
    columns: tuple[Ints, ...]
    field_weights: dict[str, float]

    def transform(self, documents: Documents) -> csr_array:
        """(n_articles, n_features) weighted counts."""
        jobs = _shards(documents, _token_ids(documents.terms, self.tokens), self.field_weights)
        return _stack(run_jobs(self._search_and_count, jobs, "Counting n-grams"))

    def feature_names(self) -> list[str]:
        """Each column's tokens with spaces between them, which is sorted order."""
        names = np.array(_names(self.tokens, self.keys), object)
        columns = np.concatenate(self.columns)
        return names[np.argsort(columns)[np.count_nonzero(columns < 0) :]].tolist()

    def _search_and_count(self, shard: "_Shard") -> csr_array:
        for keys in self.keys:
            shard = shard.extended(keys, len(self.tokens))
        return self._count(shard)

    def _count(self, shard: "_Shard") -> csr_array:
        n_fields = len(shard.weights)
        n_columns = sum(np.count_nonzero(columns >= 0) for columns in self.columns)
        # Sorting (row, column, field) as one integer is far quicker than summing a COO matrix.
        row_starts = np.arange(shard.n_rows + 1) * n_columns
        origins = (row_starts[:-1, None] * n_fields + np.arange(n_fields)).ravel()
        by_length = [
            origins.take(shard.runs.take(places)) + columns.take(grams).astype(np.int64) * n_fields
            for columns, (places, grams) in zip(self.columns, shard.found, strict=True)
            if columns[0] >= 0
        ]
        hits = np.sort(np.concatenate(by_length))
        cells = hits // n_fields  # NumPy divides by a constant quickly, but `%` and divmod do not
        fields = hits - cells * n_fields
        firsts = np.flatnonzero(starts_a_run(cells))
        counts, cells = np.add.reduceat(shard.weights.take(fields), firsts), cells.take(firsts)
        bounds = np.searchsorted(cells, row_starts).astype(np.int32)
        arrays = counts, (cells - cells // n_columns * n_columns).astype(np.int32), bounds
        return csr_array(arrays, shape=(shard.n_rows, n_columns))


def fit_ngrams(
    documents: Documents,
    ngram_range: tuple[int, int],
    min_df: float,
    min_count: int,
    field_weights: Mapping[str, float],
    count_unknown: bool = True,
) -> tuple[NgramCounter, csr_array]:
    """Choose the n-grams of `documents`, and count them.

    A token seen under `min_count` times becomes UNKNOWN, which is in no n-gram unless
    `count_unknown`. An n-gram is kept if it is in `min_df` articles: a number of them if an int,
    and a share if a float.
    """
    _check_settings(ngram_range, min_df, min_count, field_weights)
    weights = {field: float(weight) for field, weight in field_weights.items()}
    fewest_articles = min_df if isinstance(min_df, Integral) else min_df * len(documents)
    tokens = _frequent_tokens(documents, min_count, weights)
    jobs = _shards(documents, _token_ids(documents.terms, tokens), weights)
    keys: list[Ints] = []
    while len(keys) < ngram_range[1]:
        description = f"Counting {len(keys) + 1}-grams"
        tally = partial(_Shard.tally, n_tokens=len(tokens))
        kept = _frequent_keys(run_jobs(tally, jobs, description), fewest_articles)
        kept = kept if keys or count_unknown else kept[kept != 0]
        if not len(kept):
            break
        keys.append(kept)
        jobs = run_jobs(
            partial(_Shard.extended, keys=kept, n_tokens=len(tokens)), jobs, description
        )
    if len(keys) < ngram_range[0]:
        raise InputError(
            f"The vocabulary is empty: no {ngram_range[0]}-gram is in enough of the"
            f" {len(documents)} texts for min_df={min_df}. Lower min_df, or check that the texts"
            " hold more than stop words and that their fields' weights are above 0."
        )
    counter = NgramCounter(tokens, tuple(keys), _columns(tokens, keys, ngram_range[0]), weights)
    blocks = run_jobs(counter._count, jobs, "Counting n-grams")
    del jobs  # as large as the matrix, which stacking copies
    if len(blocks) > 1:
        release_memory()
    return counter, _stack(blocks)


@dataclass(frozen=True)
class _Shard:
    """Some articles' tokens, and the kept n-grams that have been found in them so far.

    Attributes:
        tokens: Token ids.
        runs: Each token's row * n_fields + field.
        found: For each length, the places in `tokens` where a kept n-gram starts, and its number.
    """

    tokens: Ints
    runs: Ints
    n_rows: int
    weights: Floats
    found: tuple[tuple[Ints, Ints], ...] = ()

    def tally(self, n_tokens: int) -> tuple[Ints, Ints]:
        """The distinct keys of the next length, and the number of articles that hold each."""
        places, keys = self._candidates(n_tokens)
        pairs = np.sort(keys * self.n_rows + self.runs.take(places) // len(self.weights))
        keys = pairs.compress(starts_a_run(pairs)) // self.n_rows
        firsts = np.flatnonzero(starts_a_run(keys))
        return keys.take(firsts), np.diff(firsts, append=len(keys)).astype(np.uint16)

    def extended(self, keys: Ints, n_tokens: int) -> Self:
        """With the places of `keys`, the kept n-grams of the next length."""
        places, candidates = self._candidates(n_tokens)
        if self.found:
            grams = np.searchsorted(keys, candidates).astype(np.int32)
        else:
            grams = np.zeros(n_tokens, np.int32)
            grams[keys] = np.arange(len(keys))
            grams = grams.take(candidates)
        hits = np.flatnonzero(keys.take(grams, mode="clip") == candidates)
        return replace(self, found=(*self.found, (places.take(hits), grams.take(hits))))

    def _candidates(self, n_tokens: int) -> tuple[Ints, Ints]:
        if not self.found:
            return np.arange(len(self.tokens), dtype=np.int32), self.tokens.astype(np.int64)
        places, grams = self.found[-1]
        # A step of 1 in place + run is a next word in the same field.
        overlapping = np.flatnonzero(np.diff(places + self.runs.take(places)) == 1)
        places, prefixes = places.take(overlapping), grams.take(overlapping).astype(np.int64)
        return places, prefixes * n_tokens + self.tokens.take(places + len(self.found))


def _shards(documents: Documents, token_ids: Ints, weights: dict[str, float]) -> list[_Shard]:
    n_fields = len(documents.fields)
    by_field = np.array([weights.get(field, 1.0) for field in documents.fields])
    sizes = np.diff(documents.article_offsets) + _WORDS_PER_ARTICLE
    jobs = []
    for rows in shards(offsets_of(sizes), SHARD_WORDS):
        offsets = documents.offsets[rows.start * n_fields : rows.stop * n_fields + 1]
        tokens = token_ids.take(documents.ids[offsets[0] : offsets[-1]])
        runs = np.repeat(np.arange(len(offsets) - 1, dtype=np.uint16), np.diff(offsets))
        if not by_field.all():
            tokens[by_field[runs % n_fields] == 0] = -1
        kept = np.flatnonzero(tokens >= 0)
        jobs.append(_Shard(tokens.take(kept), runs.take(kept), rows.stop - rows.start, by_field))
    return jobs


def _frequent_tokens(documents: Documents, min_count: int, weights: dict[str, float]) -> pa.Array:
    terms, term_ids = distinct(documents.terms)
    counts = np.zeros(len(terms), np.int64)
    for shard in _shards(documents, term_ids, weights):
        counts += np.bincount(shard.tokens, minlength=len(terms))
    frequent = np.array(terms.to_pylist(), object)[counts >= min_count]
    return strings_of([UNKNOWN, *sorted(filter(None, frequent))])


def _token_ids(terms: pa.Array, tokens: pa.Array) -> Ints:
    """Each term's place in `tokens`: UNKNOWN's if it has none, and -1 if the term is dropped."""
    _, ids = distinct(pa.concat_arrays([tokens, terms]))
    ids = np.where(ids < len(tokens), ids, 0)[len(tokens) :]
    ids[np.diff(bytes_of(terms)[1]) == 0] = -1
    return ids


def _frequent_keys(tallies: list[tuple[Ints, Ints]], fewest_articles: float) -> Ints:
    """Merge the shards' tallies a range of keys at a time, since sorting copies what it sorts."""
    longest = max((keys for keys, _ in tallies), key=len)
    cuts = longest[1 :: 1 + len(longest) // min(len(tallies), _MERGED_RANGES)]
    split = [[np.split(a, np.searchsorted(tally[0], cuts)) for a in tally] for tally in tallies]
    frequent = []
    for at in range(len(cuts) + 1):
        keys, counts = (np.concatenate([parts[side][at] for parts in split]) for side in (0, 1))
        order = np.argsort(keys, kind="stable")  # which merges the shards' sorted runs
        keys = keys.take(order)
        firsts = np.flatnonzero(starts_a_run(keys))
        articles = np.add.reduceat(counts.take(order), firsts, dtype=np.int64)
        frequent.append(keys.take(firsts[articles >= fewest_articles]))
    return np.concatenate(frequent)


def _names(tokens: pa.Array, keys: Sequence[Ints]) -> list[str]:
    """The n-grams of every length, in the order of their keys."""
    words = np.array(tokens.to_pylist(), object)
    names = [words[keys[0]]]
    for longer in keys[1:]:
        prefixes, last = np.divmod(longer, len(words))
        names.append(names[-1][prefixes] + " " + words[last])
    return np.concatenate(names).tolist()


def _columns(tokens: pa.Array, keys: list[Ints], shortest: int) -> tuple[Ints, ...]:
    """Number the n-grams of `shortest` tokens or more in the order of their names."""
    import pyarrow.compute as pc  # slow to import, and only fitting needs it

    bounds = offsets_of(np.array([len(level) for level in keys]))
    first = bounds[shortest - 1]
    order = np.from_dlpack(pc.sort_indices(strings_of(_names(tokens, keys)[first:])))
    columns = np.full(bounds[-1], -1, np.int32)
    columns[first:][order] = np.arange(len(order))
    return tuple(np.split(columns, bounds[1:-1]))


def _stack(blocks: list[csr_array]) -> csr_array:
    return blocks[0] if len(blocks) == 1 else vstack(blocks, format="csr")


def _check_settings(
    ngram_range: tuple[int, int], min_df: float, min_count: int, field_weights: Mapping[str, float]
) -> None:
    match ngram_range:
        case [Integral(), Integral()] if 1 <= ngram_range[0] <= ngram_range[1]:
            pass
        case _:
            raise InputError(
                f"ngram_range is {ngram_range!r}. Give the shortest and longest, as in (1, 4)."
            )
    is_count = isinstance(min_df, Integral)
    if not (min_df >= 1 if is_count else isinstance(min_df, Real) and 0 <= min_df <= 1):
        raise InputError(
            f"min_df is {min_df!r}. Give a number of texts from 1, or a share from 0.0 to 1.0."
        )
    if not isinstance(min_count, Integral) or min_count < 1:
        raise InputError(f"min_count is {min_count!r}. Give a whole number from 1.")
    for field, weight in field_weights.items():
        if field not in FIELDS:
            raise InputError(f"field_weights names {field!r}. The fields are {', '.join(FIELDS)}.")
        if not isinstance(weight, Real) or not 0 <= weight < np.inf:
            raise InputError(f"field_weights.{field} is {weight!r}. Give a number from 0.")
