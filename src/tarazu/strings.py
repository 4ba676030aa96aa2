"""Arrow strings to and from plain buffers.

pyarrow's own conversions import pandas, which takes longer than labelling an article.
"""

import io
from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa

from tarazu.arrays import Ints

_arrow_type = cache(pa.from_numpy_dtype)


def strings_of(texts: Iterable[str]) -> pa.Array:
    """A large_string array. A lone surrogate, which UTF-8 cannot hold, becomes "?"."""
    data = io.BytesIO()  # a join would hold every text twice
    sizes = [data.write(text.encode(errors="replace")) for text in texts]
    return strings_from(data.getvalue(), np.fromiter([0, *sizes], np.int64).cumsum())


def strings_between(text: str | Ints, end: str) -> pa.Array:
    """`strings_of(text.split(end)[:-1])` for an ASCII `end`, and `text` as str or in UTF-8."""
    data = np.frombuffer(text.encode(), np.uint8) if isinstance(text, str) else text
    is_end = data == ord(end)
    ends = is_end.nonzero()[0]
    return strings_from(data[~is_end], np.concatenate([[0], ends - np.arange(len(ends))]))


def strings_from(data: bytes | Ints, offsets: Ints) -> pa.Array:
    """The strings between int64 `offsets` in UTF-8 `data`, with no copy."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def bytes_of(strings: pa.Array) -> tuple[Ints, Ints]:
    """The inverse of `strings_from`."""
    _, offsets, data = strings.buffers()
    offsets = np.frombuffer(offsets, np.int64)[strings.offset :][: len(strings) + 1]
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def one_array(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column of text as one large_string array, with "" for null."""
    if texts.type != pa.large_string():  # a cast that changes nothing still takes time
        texts = texts.cast(pa.large_string())
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    return texts.fill_null("") if texts.null_count else texts


def arrow_of(numbers: Ints) -> pa.Array:
    """A 1-D NumPy array of numbers as an Arrow array, with no copy if it is contiguous."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(_arrow_type(numbers.dtype), len(numbers), buffers)


def distinct(strings: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct strings in order of first use, and each string's int32 position in them."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary, np.from_dlpack(encoded.indices)
