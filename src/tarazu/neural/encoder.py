"""Sentence embeddings of whole articles, from a pretrained sentence-transformers model."""

import functools
import threading
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from tarazu.arrays import Floats, Ints, unit_rows
from tarazu.neural.encoder_files import Checkpoint, check_naming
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
        name: "default", a Hugging Face model, or a folder that holds one.
        revision: A Hugging Face commit, tag or branch. None is the latest, but "default" is pinned.
        prompt: Put before each passage. None takes the model's own.
        passage_words: Words per passage. The encoder cuts a passage at its own token limit.
        max_passages: Passages read from the start of an article.
        bfloat16: Multiply in bfloat16 on a processor that has instructions for it.
    """

    extra: ClassVar[str] = "encoder"

    name: str = "default"
    revision: str | None = None
    prompt: str | None = None
    passage_words: int = 80
    max_passages: int = 3
    bfloat16: bool = True

    def __post_init__(self) -> None:
        check_naming(self.name, self.revision, self.prompt)
        check_choice("bfloat16", self.bfloat16, True, False)
        check_counts(self, "passage_words", "max_passages")

    def build(self) -> "SentenceEncoder":
        """Find or download the encoder, check that it is data, and record its exact version."""
        found = Checkpoint.find(self.name, self.revision)
        return SentenceEncoder(
            name=found.name,
            fingerprint=found.fingerprint,
            passage_words=self.passage_words,
            max_passages=self.max_passages,
            bfloat16=self.bfloat16,
            revision=found.revision,
            prompt=found.own_prompt() if self.prompt is None else self.prompt,
        )


@dataclass(frozen=True)
class SentenceEncoder:
    """An encoder by name. Its weights stay in the Hugging Face cache, or in their folder."""

    name: str
    fingerprint: str
    passage_words: int
    max_passages: int
    bfloat16: bool
    revision: str | None = None
    prompt: str | None = None  # None leaves it to sentence-transformers, as formats 1 and 2 did

    def encode(self, articles: pa.Table) -> Floats:
        """(n_articles, n_dimensions) unit vectors: the mean of each article's passages.

        A passage counts by its number of words. An article with none gets zeros.
        """
        with _LOADING:
            model = _load(Checkpoint(self.name, self.fingerprint, self.revision))
        passages, owners = self._passages(articles)
        distinct = {passage: place for place, passage in enumerate(dict.fromkeys(passages))}
        vectors = _embed(model, list(distinct), self.prompt, self.bfloat16)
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
def _load(checkpoint: Checkpoint) -> Any:
    with checkpoint.loading() as folder:
        from sentence_transformers import SentenceTransformer

        from tarazu.neural.device import DEVICE

        model = SentenceTransformer(
            str(folder),
            device=DEVICE,
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True, "dtype": "float32"},
        )
    model.preprocess(["."])  # the tokenizer sets itself up on first use, and not thread-safely
    return model


def _embed(model: Any, passages: list[str], prompt: str | None, bfloat16: bool) -> Floats:
    """A unit vector per passage. A batch holds passages of one length, so nothing is padded."""
    from tarazu.neural.device import DEVICE, autocast

    lengths = _token_counts(model, passages, prompt)
    batches = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(
            rows, min(len(rows), 1 + len(rows) * length // _BATCH_TOKENS[DEVICE])
        )
    vectors = np.zeros((len(passages), model.get_embedding_dimension()), np.float32)
    with autocast(bfloat16):
        for rows in progress(batches, "Encoding"):
            batch = [passages[row] for row in rows]
            vectors[rows] = model.encode(
                batch, prompt=prompt, batch_size=len(batch), show_progress_bar=False
            )
    return unit_rows(vectors)


def _token_counts(model: Any, passages: list[str], prompt: str | None) -> Ints:
    counts = np.ones(len(passages), np.int64)
    for start in range(0, len(passages), _PASSAGES_PER_COUNT):
        part = slice(start, start + _PASSAGES_PER_COUNT)
        # A static model has no mask, and no padding to avoid.
        if (mask := model.preprocess(passages[part], prompt).get("attention_mask")) is not None:
            counts[part] = mask.sum(1).numpy()
    return counts
