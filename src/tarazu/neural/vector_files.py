"""Reading a user's word vectors: word2vec text or binary, or a Facebook fastText model."""

import errno
import shutil
import struct
import tempfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tarazu.errors import InputError
from tarazu.neural.word_vectors import Subwords, WordVectors, lookup_keys
from tarazu.text.documents import Documents
from tarazu.text.words import split_words

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_MAGIC = b"\x80"
_DAMAGE = (ValueError, EOFError, OSError, AssertionError, MemoryError, struct.error, zlib.error)


def read_vectors(path: Path, documents: Documents, max_words: int) -> WordVectors:
    """Keep `max_words` words: those of `documents`, then the file's first, its most frequent."""
    keyed = _load(path)
    places = _places_by_spelling(keyed.index_to_key)
    used = _by_frequency(documents, places)
    if not used:
        raise InputError(
            f"{path}: none of its {len(keyed):,} words occurs in the training rows. Check that the"
            " vectors are for the corpus's language, and that the file is in UTF-8."
        )
    words = list(dict.fromkeys([*used, *places]))[:max_words]
    rows = [places[word] for word in words]
    vectors = keyed.vectors[rows]
    storable = (np.abs(vectors) <= np.finfo(np.float16).max).all(1)
    if not storable.all():
        raise InputError(
            f"{path}: the vector of '{words[storable.argmin()]}' holds a value that is not a number"
            " or is beyond ±65,504. Export the vectors again."
        )
    subwords = Subwords.from_gensim(keyed, [keyed.index_to_key[row] for row in rows], max_words)
    return WordVectors.of(words, vectors, subwords, folded=True)


def _load(path: Path) -> Any:
    from gensim import utils
    from gensim.models import KeyedVectors

    if not path.is_file():
        raise InputError(f"{path}: no such file. Correct `source` in conf/features.")
    name = str(path.absolute())  # gensim would take some relative names for addresses
    try:
        with utils.open(name, "rb") as file:
            magic = file.read(len(_FASTTEXT_MAGIC))
        if magic == _FASTTEXT_MAGIC:
            return _load_fasttext(name)
        if not magic.startswith(_PICKLE_MAGIC):
            # The original word2vec tool cuts long words in the middle of a character.
            return KeyedVectors.load_word2vec_format(
                name, binary=".bin" in path.suffixes, unicode_errors="replace"
            )
    except (*_DAMAGE, NotImplementedError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(
                f"{path}: there is no room to unpack it in {tempfile.gettempdir()}. Unpack it"
                " yourself, or set TMPDIR to a larger disk."
            ) from error
        raise InputError(
            f"{path}: cannot be read as word vectors ({str(error)[:200]}). Give a whole word2vec"
            " file, whose first line is its numbers of words and dimensions (.vec for text, .bin"
            " for binary), or an unsupervised fastText .bin."
        ) from error
    raise InputError(
        f"{path}: a pickle, which can run code when opened. If you trust it, load it with gensim"
        " and export it with save_word2vec_format()."
    )


def _load_fasttext(name: str) -> Any:
    from gensim import utils
    from gensim.models.fasttext import load_facebook_vectors

    with Path(name).open("rb") as file:
        if file.read(len(_FASTTEXT_MAGIC)) == _FASTTEXT_MAGIC:
            return load_facebook_vectors(name)
    # gensim would read the matrices from the compressed bytes, behind smart_open's back.
    with tempfile.TemporaryDirectory() as folder, utils.open(name, "rb") as packed:
        unpacked = Path(folder, "vectors.bin")
        with unpacked.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return load_facebook_vectors(str(unpacked))


def _places_by_spelling(file_words: list[str | None]) -> dict[str, int]:
    """Each word's first place in the file, by our spelling. Phrases are left out."""
    # gensim leaves None in the place of a repeated word.
    texts = pa.array([word or "" for word in file_words], pa.large_string())
    words, ids, offsets = split_words(texts)
    spellings = words.to_pylist()
    single = np.flatnonzero(np.diff(offsets) == 1)
    places: dict[str, int] = {}
    for place, word in zip(single.tolist(), ids[offsets[single]].tolist(), strict=True):
        places.setdefault(spellings[word], place)
    return places


def _by_frequency(documents: Documents, places: dict[str, int]) -> list[str]:
    """The words in `places` that `documents` use, the most frequent first."""
    counts = np.bincount(documents.ids).tolist()
    uses: Counter[str] = Counter()
    for word, key in lookup_keys(documents, places, folded=True).items():
        if key in places:
            uses[key] += counts[word]
    return sorted(uses, key=lambda key: (-uses[key], key))
