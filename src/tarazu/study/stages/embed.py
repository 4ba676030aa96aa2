"""Encode every article with a pretrained encoder. No seed or preprocessing switch reruns this."""

import pyarrow.parquet as pq

from tarazu import storage
from tarazu.study import paths
from tarazu.study.cleaning import cleaning_of
from tarazu.study.params import Params
from tarazu.study.targets import build, maker_of


def run(params: Params, name: str) -> None:
    encoder = build(f"features.{name}", maker_of(params["features"][name])).build()
    embeddings = encoder.encode(cleaning_of(params).apply(pq.ParquetFile(paths.CORPUS).read()))
    storage.save(paths.embeddings(name), (encoder, embeddings))
