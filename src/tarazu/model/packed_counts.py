"""A corpus's sparse counts in about a quarter of the memory, for the fits to take rows from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints
from tarazu.ragged import offsets_of, take_runs


@dataclass(frozen=True, eq=False)
class PackedCounts:
    """A CSR matrix whose arrays have the narrowest types that lose nothing.

    Attributes:
        starts: (n_rows,) where each row lies in `values` and `columns`, in any order.
        lengths: (n_rows,) how many entries it has there.
    """

    values: Floats | Ints
    columns: Ints
    starts: Ints
    lengths: Ints
    width: int

    @classmethod
    def of(cls, blocks: Iterable[csr_array], rows: Ints) -> Self:
        """From `blocks` of one width, whose rows laid end to end are the matrix's `rows`."""
        values, columns, sizes = [], [], []
        for block in blocks:
            width = block.shape[1]
            values.append(_narrowest(block.data))
            columns.append(block.indices.astype(np.min_scalar_type(width)))
            sizes.append(np.diff(block.indptr))
        lengths, places = np.concatenate(sizes), np.argsort(rows)
        arrays = np.concatenate(values), np.concatenate(columns)
        return cls(*arrays, offsets_of(lengths)[places], lengths[places], width)

    def __getitem__(self, rows: Ints) -> csr_array:
        """(len(rows), width) float64 counts."""
        starts, lengths = self.starts[rows], self.lengths[rows]
        bounds = offsets_of(lengths)
        index = np.int32 if bounds[-1] < 2**31 else np.int64  # liblinear takes only the first
        values = take_runs(self.values, starts, lengths, np.float64)
        columns = take_runs(self.columns, starts, lengths, index)
        return csr_array((values, columns, bounds.astype(index)), (len(starts), self.width))


def _narrowest(counts: Floats) -> Floats | Ints:
    """A field's weight can make a count a fraction."""
    whole = counts.astype(np.min_scalar_type(int(counts.max(initial=0))))
    return whole if whole.dtype.kind == "u" and np.array_equal(whole, counts) else counts
