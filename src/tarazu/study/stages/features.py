"""Join the tokens with one entry of `features`: word vectors, or sentence embeddings."""

from dataclasses import replace

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.model.featurizer import Features
from tarazu.study import paths
from tarazu.study.features import save_for_every_fit
from tarazu.study.params import Params, is_encoder


def run(params: Params, name: str) -> None:
    if not is_encoder(params["features"][name]):
        save_for_every_fit(params, name, storage.load(paths.NEWS_SPLIT, Split))
        return
    tokens = storage.load(paths.features("tokens"), Features)
    encoder, embeddings = storage.load(paths.embeddings(name), tuple)
    featurizer = replace(tokens.featurizer, encoder=encoder)
    rows = replace(tokens.rows, embeddings=embeddings)
    storage.save(paths.features(name), Features(featurizer, rows, tokens.filled))
