"""Ready the articles for a pretrained model. No seed or preprocessing switch reruns this."""

import pyarrow.parquet as pq

from tarazu import storage
from tarazu.neural.encoder import Embeddings
from tarazu.study import paths
from tarazu.study.cleaning import cleaning_of
from tarazu.study.params import Params
from tarazu.study.targets import build, maker_of

# A stack learns from the first of its rows, and these cover most of those in any rotation.
ENCODED_IN_ADVANCE = 1500


def run(params: Params, name: str) -> None:
    encoder = build(f"features.{name}", maker_of(params["features"][name])).build()
    embeddings = encoder.read(cleaning_of(params).apply(pq.ParquetFile(paths.CORPUS).read()))
    if isinstance(embeddings, Embeddings):
        embeddings = embeddings.with_first_made(ENCODED_IN_ADVANCE)
    storage.save(paths.embeddings(name), (encoder, embeddings))
