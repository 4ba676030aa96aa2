"""Sentence embeddings of whole articles, from a pretrained sentence-transformers model."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Any, Self

import numpy as np
import pyarrow as pa

from tarazu.arrays import Floats, Ints, unit_rows
from tarazu.neural.encoder_files import LOADING, Checkpoint, PretrainedSettings
from tarazu.parallel import progress
from tarazu.strings import arrow_of, strings_of
from tarazu.text.clean import plain_text
from tarazu.text.documents import fields_of
from tarazu.text.spelling import with_persian_letters
from tarazu.validation import check_choice, check_counts

_PASSAGES_PER_COUNT = 1024
_LETTERS_PER_WORD = 64  # far more than any word has, so this cuts only text without spaces


@dataclass(frozen=True)
class EncoderSettings(PretrainedSettings):
    """Which encoder to use, and how much of an article it reads.

    Attributes:
        passage_words: Words per passage. The encoder cuts a passage at its own token limit.
        max_passages: Passages read from the start of an article.
        bfloat16: Multiply in bfloat16 on a processor that has instructions for it.
    """

    passage_words: int = 80
    max_passages: int = 1
    bfloat16: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("bfloat16", self.bfloat16, True, False)
        check_counts(self, "passage_words", "max_passages")

    def build(self) -> "SentenceEncoder":
        """The encoder as a model file records it."""
        found, prompt = self.find()
        return SentenceEncoder(
            name=found.name,
            fingerprint=found.fingerprint,
            passage_words=self.passage_words,
            max_passages=self.max_passages,
            bfloat16=self.bfloat16,
            revision=found.revision,
            prompt=prompt,
            persian_letters=True,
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
    persian_letters: bool = False  # formats 1 and 2 left the Arabic ي and ك as they were typed

    def read(self, articles: pa.Table) -> "Embeddings":
        """The articles' embeddings, none of which is worked out until it is asked for."""
        self._checkpoint  # noqa: B018 (missing files must not wait for the first unsure article)
        limit = self.passage_words * self.max_passages
        return Embeddings(self, strings_of(first_words(articles, limit, self.persian_letters)))

    def encode(self, articles: pa.Table) -> Floats:
        """(n_articles, n_dimensions) unit vectors. An article with no word gets zeros."""
        return self.embed(self.read(articles).texts.to_pylist())

    def embed(self, texts: list[str]) -> Floats:
        """(n_texts, n_dimensions) the mean of each text's passages, weighted by their words."""
        with LOADING:
            model = _load(self._checkpoint)
        size, place_of, parts = self.passage_words, dict[str, int](), []
        for row, words in enumerate(map(str.split, texts)):
            for passage in batched(words, size):
                place = place_of.setdefault(" ".join(passage), len(place_of))
                parts.append((row, len(passage), place))
        vectors = _embed(model, list(place_of), self.prompt, self.bfloat16)
        sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
        for row, n_words, place in parts:
            sums[row] += n_words * vectors[place]
        return unit_rows(sums)

    @functools.cached_property
    def _checkpoint(self) -> Checkpoint:
        checkpoint = Checkpoint(self.name, self.fingerprint, self.revision)
        checkpoint.folder()
        return checkpoint


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Sentence embeddings of `texts` (n,), each made when `np.asarray` first asks for it.

    Attributes:
        stored: Some texts and their vectors, made beforehand.
        made: Every vector so far, by its text. Slices share it.
    """

    encoder: SentenceEncoder
    texts: pa.Array
    stored: tuple[pa.Array, Floats] | None = None
    made: dict[str, Floats] = field(default_factory=dict, metadata={"stored": False})

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, texts=self.texts.take(arrow_of(rows)))

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        return np.asarray(self.of(self.texts.to_pylist()), dtype)

    def of(self, texts: list[str]) -> Floats:
        """(len(texts), n_dimensions) for any texts, such as the names of classes."""
        if self.stored and not self.made:
            self.made.update(zip(self.stored[0].to_pylist(), self.stored[1], strict=True))
        if new := [text for text in dict.fromkeys(texts) if text not in self.made]:
            self.made.update(zip(new, self.encoder.embed(new), strict=True))
        return np.array([self.made[text] for text in texts]) if texts else self.encoder.embed([])

    def with_first_made(self, count: int) -> Self:
        """These embeddings, of which a file will hold the first `count`."""
        texts = strings_of(first := self.texts[:count].to_pylist())
        return replace(self, stored=(texts, self.of(first)))


def first_words(articles: pa.Table, limit: int, persian_letters: bool = True) -> Iterator[str]:
    """The first `limit` words of each article: its fields in order, without markup."""
    columns = [plain_text(articles[name]) for name in fields_of(articles)]
    for row in zip(*columns, strict=True):
        words = " ".join(text.as_py() for text in row).split(maxsplit=limit)[:limit]
        text = " ".join(words)[: limit * _LETTERS_PER_WORD]
        yield with_persian_letters(text) if persian_letters else text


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
    from tarazu.neural.device import autocast, unpadded_batches

    batches = unpadded_batches(_token_counts(model, passages, prompt))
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
