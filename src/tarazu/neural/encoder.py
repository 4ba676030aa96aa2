"""Sentence embeddings of whole articles, from a pretrained sentence-transformers model."""

import contextlib
import functools
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from safetensors import SafetensorError

from tarazu.arrays import Floats, Ints, unit_rows
from tarazu.errors import InputError
from tarazu.installed import require
from tarazu.neural.encoder_files import check_is_data, fingerprint, locate
from tarazu.parallel import progress
from tarazu.text.clean import plain_text
from tarazu.text.documents import fields_of
from tarazu.validation import check_choice, check_counts

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}  # on a CPU, a batch that stays in the cache is faster
_PASSAGES_PER_COUNT = 1024
_LOADING = threading.Lock()  # shards are predicted on several threads, which share one copy


@dataclass(frozen=True)
class EncoderSettings:
    """Which encoder to use, and how much of an article it reads.

    Attributes:
        name: A Hugging Face model, or a folder that holds one.
        passage_words: Words per passage. The encoder cuts a passage at its own token limit.
        max_passages: Passages read from the start of an article.
        bfloat16: Multiply in bfloat16 on a processor that has instructions for it.
    """

    extra: ClassVar[str] = "encoder"

    name: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    passage_words: int = 80
    max_passages: int = 3
    bfloat16: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"name must be a model's name or folder, not {self.name!r}.")
        check_choice("bfloat16", self.bfloat16, True, False)
        check_counts(self, "passage_words", "max_passages")

    def build(self) -> "SentenceEncoder":
        """Find or download the encoder, check that it is data, and record its fingerprint."""
        require(self.extra)
        folder = locate(self.name)
        check_is_data(self.name, folder)
        return SentenceEncoder(
            self.name, fingerprint(folder), self.passage_words, self.max_passages, self.bfloat16
        )


@dataclass(frozen=True)
class SentenceEncoder:
    """An encoder by name. Its weights stay in the Hugging Face cache, or in their folder."""

    name: str
    fingerprint: str
    passage_words: int
    max_passages: int
    bfloat16: bool

    def encode(self, articles: pa.Table) -> Floats:
        """(n_articles, n_dimensions) unit vectors: the mean of each article's passages.

        A passage counts by its number of words. An article with none gets zeros.
        """
        with _LOADING:
            model = _load(self.name, self.fingerprint)
        passages, owners = self._passages(articles)
        distinct = {passage: place for place, passage in enumerate(dict.fromkeys(passages))}
        vectors = _embed(model, list(distinct), self.bfloat16)
        sums = np.zeros((len(articles), vectors.shape[1]), np.float32)
        for passage, owner in zip(passages, owners, strict=True):
            sums[owner] += (passage.count(" ") + 1) * vectors[distinct[passage]]
        return unit_rows(sums)

    def _passages(self, articles: pa.Table) -> tuple[list[str], list[int]]:
        """Every article's opening passages, and the article that each belongs to."""
        size, limit = self.passage_words, self.passage_words * self.max_passages
        passages, owners = [], []
        columns = [plain_text(articles[field]) for field in fields_of(articles)]
        for row, texts in enumerate(zip(*columns, strict=True)):
            words = " ".join(text.as_py() for text in texts).split(maxsplit=limit)[:limit]
            for start in range(0, len(words), size):
                passages.append(" ".join(words[start : start + size]))
                owners.append(row)
        return passages, owners


@functools.lru_cache(maxsize=1)
def _load(name: str, expected: str) -> Any:
    require("encoder")
    folder = _folder_with(name, expected)
    check_is_data(name, folder)
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        model = SentenceTransformer(
            str(folder),
            device="cuda" if torch.cuda.is_available() else "cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True, "dtype": torch.float32},
        )
    except (OSError, ValueError, ImportError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The encoder '{name}' cannot be loaded: {error}") from error
    model.preprocess(["."])  # the tokenizer sets itself up on first use, and not thread-safely
    return model


def _folder_with(name: str, expected: str) -> Path:
    """The encoder's folder. A cached copy that matches needs no network."""
    with contextlib.suppress(InputError):
        if fingerprint(folder := locate(name, offline=True)) == expected:
            return folder
    if fingerprint(folder := locate(name)) != expected:
        raise InputError(
            f"The encoder '{name}' is not the one that this model was trained with: its files"
            " differ. Restore that version, or train the model again."
        )
    return folder


def _embed(model: Any, passages: list[str], bfloat16: bool) -> Floats:
    """A unit vector per passage. A batch holds passages of one length, so nothing is padded."""
    import torch

    device = model.device.type
    lengths = _token_counts(model, passages)
    batches = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(
            rows, min(len(rows), 1 + len(rows) * length // _BATCH_TOKENS[device])
        )
    vectors = np.zeros((len(passages), model.get_embedding_dimension()), np.float32)
    with torch.autocast(device, torch.bfloat16, enabled=bfloat16 and _has_bfloat16(device)):
        for rows in progress(batches, "Encoding"):
            batch = [passages[row] for row in rows]
            vectors[rows] = model.encode(batch, batch_size=len(batch), show_progress_bar=False)
    return unit_rows(vectors)


def _token_counts(model: Any, passages: list[str]) -> Ints:
    counts = np.ones(len(passages), np.int64)
    for start in range(0, len(passages), _PASSAGES_PER_COUNT):
        part = slice(start, start + _PASSAGES_PER_COUNT)
        # A static model has no mask, and no padding to avoid.
        if (mask := model.preprocess(passages[part]).get("attention_mask")) is not None:
            counts[part] = mask.sum(1).numpy()
    return counts


def _has_bfloat16(device: str) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulating it is slower than float32."""
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
