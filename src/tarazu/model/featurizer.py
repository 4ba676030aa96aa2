"""The front of a model: articles in, a classifier's input out."""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import pyarrow as pa

from tarazu.arrays import Ints
from tarazu.memory import release_files
from tarazu.text.cleaning import Cleaning
from tarazu.text.documents import Documents
from tarazu.text.tokenizer import Tokenizer

# Documents, a sparse matrix of counts, or word vectors: anything that an index array slices.
type Rows = Any


class Encoder(Protocol):
    """Gives what a pretrained model makes of a table of articles: `Documents.embeddings`."""

    def read(self, articles: pa.Table) -> Any: ...


class Extractor(Protocol):
    """Turns documents into rows by what it learnt, such as a vocabulary."""

    def transform(self, documents: Documents) -> Rows: ...


@dataclass(frozen=True, eq=False)
class Featurizer:
    """Cleans and tokenizes articles. Only `extractor` is learnt from the training rows."""

    tokenizer: Tokenizer
    encoder: Encoder | None = None
    extractor: Extractor | None = None
    cleaning: Cleaning = field(default_factory=Cleaning)

    def documents(self, articles: pa.Table) -> Documents:
        """The articles as word ids, with their embeddings if there is an encoder."""
        articles = self.cleaning.apply(articles)
        return self._with_embeddings(self.tokenizer.encode(articles), articles)

    def rows(self, documents: Documents) -> Rows:
        """What the classifier reads, one row for each article."""
        return self.extractor.transform(documents) if self.extractor else documents

    def features(self, articles: pa.Table) -> "Features":
        """Both steps, for a whole corpus."""
        cleaned = self.cleaning.apply(articles)
        tokenizer, documents = self.tokenizer.encode_corpus(cleaned)
        rows = self.rows(self._with_embeddings(documents, cleaned))
        return Features(replace(self, tokenizer=tokenizer), rows, self.cleaning.filled(articles))

    def _with_embeddings(self, documents: Documents, articles: pa.Table) -> Documents:
        if self.encoder is None:
            return documents
        return replace(documents, embeddings=self.encoder.read(articles))


@dataclass(frozen=True, eq=False)
class Features:
    """A whole corpus as one featurizer gives it. `filled` is as `Cleaning.filled` has it."""

    featurizer: Featurizer
    rows: Rows
    filled: Ints
    tokens: Documents | None = None  # what `rows` were made from, where they are not documents

    @property
    def documents(self) -> Documents:
        """The articles' words, whatever the classifier reads."""
        return self.rows if self.tokens is None else self.tokens

    def take(self, rows: Ints) -> Rows:
        """A copy of some of `rows`, after which those of a mapped file take no memory."""
        taken = self.rows[rows]
        release_files()
        return taken

    def extracted(self, extractor: Extractor, rows: Rows | None = None) -> "Features":
        """These documents through `extractor`. Pass `rows` where its result is at hand."""
        rows = extractor.transform(self.rows) if rows is None else rows
        return Features(replace(self.featurizer, extractor=extractor), rows, self.filled, self.rows)
