"""The front of a model: articles in, a classifier's input out."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import pyarrow as pa

from tarazu.arrays import Floats
from tarazu.text.documents import Documents
from tarazu.text.tokenizer import Tokenizer

# Documents, a sparse matrix of counts, or word vectors: anything that an index array slices.
type Rows = Any


class Encoder(Protocol):
    def encode(self, articles: pa.Table) -> Floats: ...


class Extractor(Protocol):
    def transform(self, documents: Documents) -> Rows: ...


@dataclass(frozen=True, eq=False)
class Featurizer:
    tokenizer: Tokenizer
    encoder: Encoder | None = None
    extractor: Extractor | None = None

    def documents(self, articles: pa.Table) -> Documents:
        embeddings = self.encoder.encode(articles) if self.encoder else None
        return replace(self.tokenizer.encode(articles), embeddings=embeddings)

    def rows(self, documents: Documents) -> Rows:
        return self.extractor.transform(documents) if self.extractor else documents


@dataclass(frozen=True, eq=False)
class Features:
    """A whole corpus as one featurizer gives it, kept between stages."""

    featurizer: Featurizer
    rows: Rows
