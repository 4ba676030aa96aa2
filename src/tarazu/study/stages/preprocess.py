"""Turn every article into word ids. Nothing here is learnt from the corpus."""

from pathlib import Path

import pyarrow.parquet as pq

from tarazu import storage
from tarazu.corpus.decoding import read_word_list
from tarazu.model.featurizer import Features, Featurizer
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.text.tokenizer import Tokenizer


def run(params: Params) -> None:
    steps = dict(params["preprocess"])
    if file := steps.pop("stop_words_file"):
        steps["stop_words"] = read_word_list(Path(file))
    featurizer = Featurizer(Tokenizer.build(**steps))
    documents = featurizer.documents(pq.ParquetFile(paths.CORPUS).read())
    storage.save(paths.features("tokens"), Features(featurizer, documents))
