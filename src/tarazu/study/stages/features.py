"""Join the tokens with one entry of `features`: word vectors, or sentence embeddings."""

from dataclasses import replace
from pathlib import Path

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.model.featurizer import Features
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.study.targets import build, maker_of


def run(params: Params, name: str) -> None:
    entry = params["features"][name]
    maker, source = build(f"features.{name}", maker_of(entry)), Path(entry["source"])
    tokens = storage.load(paths.features("tokens"), Features)
    if source == paths.CORPUS:
        encoder, embeddings = storage.load(paths.embeddings(name), tuple)
        featurizer = replace(tokens.featurizer, encoder=encoder)
        rows = replace(tokens.rows, embeddings=embeddings)
    else:
        training = tokens.rows[storage.load(paths.NEWS_SPLIT, Split).rows("train")]
        if source == paths.features("tokens"):
            vectors = maker.train(training, params["seed"])
        else:
            vectors = maker.read(source, training)
        featurizer = replace(tokens.featurizer, extractor=vectors)
        rows = featurizer.rows(tokens.rows)
    storage.save(paths.features(name), Features(featurizer, rows))
