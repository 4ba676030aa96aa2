"""What a fine-tuned transformer reads: the start of each article, as it was typed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.neural.encoder import first_words
from tarazu.neural.encoder_files import Checkpoint, PretrainedSettings
from tarazu.strings import arrow_of, strings_of
from tarazu.validation import check_counts


@dataclass(frozen=True)
class TransformerSettings(PretrainedSettings):
    """Which pretrained model to fine-tune, and how much of an article it reads.

    Attributes:
        max_tokens: Of the model's own tokenizer, read from the start of an article.
    """

    gives: ClassVar[str] = "openings"

    max_tokens: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "max_tokens")

    def build(self) -> "OpeningReader":
        """The reader as a model file records it."""
        return OpeningReader(*self.find(), self.max_tokens)


@dataclass(frozen=True)
class OpeningReader:
    """Stands where a featurizer has its encoder, and leaves the encoding to the classifier."""

    checkpoint: Checkpoint
    prompt: str
    max_tokens: int

    def read(self, articles: pa.Table) -> "TransformerInput":
        """Enough of each article to fill `max_tokens`."""
        return TransformerInput(self, strings_of(first_words(articles, self.max_tokens)))


@dataclass(frozen=True, eq=False)
class TransformerInput:
    """One text for each article, with the model that is to read them."""

    reader: OpeningReader
    texts: pa.Array

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, texts=self.texts.take(arrow_of(rows)))

    def prompted(self) -> list[str]:
        """The texts as the tokenizer is to get them."""
        return [self.reader.prompt + text for text in self.texts.to_pylist()]

    def without(
        self, terms: Sequence[str | None], tokenize: Callable[[list[str]], list[list[str]]]
    ) -> Self:
        """A copy of the first text for each of `terms`, less the words that give that term."""
        words = self.texts[0].as_py().split()
        pairs = list(zip(words, tokenize(words), strict=True))
        copies = (" ".join(word for word, own in pairs if term not in own) for term in terms)
        return replace(self, texts=strings_of(copies))
