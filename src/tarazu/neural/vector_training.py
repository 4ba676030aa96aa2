"""The targets of conf/features that make word vectors: by training them, or from a file."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tarazu.errors import InputError
from tarazu.installed import require
from tarazu.neural.vector_files import read_vectors
from tarazu.neural.word_vectors import Subwords, WordVectors
from tarazu.parallel import progress
from tarazu.ragged import select
from tarazu.text.documents import Documents
from tarazu.validation import check_choice, check_counts, check_whole

_LONGEST_SENTENCE = 10_000  # gensim silently drops the rest
_RATES = 0.05, 0.0001  # the learning rate falls from the first to the second


@dataclass(frozen=True)
class Word2Vec:
    """gensim's Word2Vec on the training rows' terms.

    Attributes:
        dimensions: The length of a vector.
        window: Words of context on each side. A wide window groups words by topic.
        skip_gram: Predict the context from the word. Otherwise the reverse (CBOW), which is faster.
        min_count: A term seen fewer times gets no vector.
        min_epochs, max_epochs, token_budget: Within these bounds, training makes as many passes as
            fit in the budget. A small corpus needs many.
        max_words: The most words, and the most subwords, that a model keeps.
    """

    extra: ClassVar[str] = "vectors"

    dimensions: int = 100
    window: int = 20
    skip_gram: bool = False
    min_count: int = 1
    min_epochs: int = 5
    max_epochs: int = 100
    token_budget: int = 3_000_000
    max_words: int = 100_000

    def __post_init__(self) -> None:
        check_whole("dimensions", self.dimensions, at_least=2)
        check_counts(self, "window", "min_count", "min_epochs", "max_epochs")
        check_counts(self, "token_budget", "max_words")
        check_choice("skip_gram", self.skip_gram, True, False)

    def train(self, documents: Documents, seed: int) -> WordVectors:
        """Vectors trained on the terms of `documents`. One `seed` gives the same bytes."""
        require(self.extra)
        sentences = _sentences(documents)
        if not sentences:
            raise InputError(
                "The training rows hold no words once stop words are dropped, so there are no"
                " word vectors to train. Check corpus.text and the preprocess settings."
            )
        model = self._model(
            vector_size=self.dimensions,
            window=self.window,
            sg=int(self.skip_gram),
            min_count=self.min_count,
            seed=seed,
            workers=1,  # more would make the result depend on their timing
        )
        model.build_vocab(sentences)
        if not len(model.wv):
            raise InputError(
                f"No word occurs {self.min_count} times in the training rows, so there are no word"
                " vectors to train. Lower min_count in conf/features, or add rows."
            )
        epochs = self.token_budget // model.corpus_total_words
        epochs = min(max(epochs, self.min_epochs), self.max_epochs)
        rates = np.linspace(*_RATES, epochs + 1)
        # Archives are often sorted by section, and the last rows seen would weigh the most.
        shuffler = np.random.default_rng(seed)
        for epoch in progress(range(epochs), "Word vectors"):
            shuffler.shuffle(sentences)
            model.train(
                sentences,
                total_examples=len(sentences),
                epochs=1,
                start_alpha=rates[epoch],
                end_alpha=rates[epoch + 1],
            )
        words = model.wv.index_to_key[: self.max_words]
        subwords = Subwords.from_gensim(model.wv, words, self.max_words)
        return WordVectors.of(words, model.wv.vectors[: self.max_words], subwords, folded=False)

    def read(self, path: Path, documents: Documents) -> WordVectors:
        """Take vectors from the user's file. Of the settings, only `max_words` applies."""
        require(self.extra)
        return read_vectors(Path(path), documents, self.max_words)

    def _model(self, **arguments: Any) -> Any:
        from gensim import models

        return models.Word2Vec(**arguments)


@dataclass(frozen=True)
class FastText(Word2Vec):
    """Word2Vec in which a word is also the mean of its character n-grams.

    Attributes:
        min_n, max_n: The n-grams' lengths.
        buckets: The number of vectors that the n-grams share.
    """

    window: int = 10
    min_n: int = 4
    max_n: int = 5
    buckets: int = 100_000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "min_n", "buckets")
        check_whole("max_n", self.max_n, at_least=self.min_n)

    def _model(self, **arguments: Any) -> Any:
        from gensim import models

        return models.FastText(min_n=self.min_n, max_n=self.max_n, bucket=self.buckets, **arguments)


def _sentences(documents: Documents) -> list[list[str]]:
    """Each article's terms, a long article in several pieces."""
    terms = np.array(documents.terms.to_pylist(), object)
    ids, bounds = select(documents.ids, documents.article_offsets, (terms != "")[documents.ids])
    return [
        terms[ids[start : min(start + _LONGEST_SENTENCE, end)]].tolist()
        for first, end in pairwise(bounds)
        for start in range(first, end, _LONGEST_SENTENCE)
    ]
