"""Count n-grams, and single words, over the vocabulary of the training rows."""

from dataclasses import replace

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.errors import naming
from tarazu.model.featurizer import Features
from tarazu.study import paths
from tarazu.study.params import Params
from tarazu.text.ngrams import fit_ngrams


def run(params: Params) -> None:
    tokens = storage.load(paths.features("tokens"), Features)
    training = tokens.rows[storage.load(paths.NEWS_SPLIT, Split).rows("train")]
    bag = params["bag_of_words"]
    for name, settings in {
        "bag_of_words": bag | {"ngram_range": tuple(bag["ngram_range"])},
        "words": bag | {"ngram_range": (1, 1), "min_df": 1},
        # As stock TF-IDF counts: rare words stay themselves, and unseen ones are ignored.
        "plain_words": {"ngram_range": (1, 1), "min_df": 1, "min_count": 1, "field_weights": {}},
    }.items():
        with naming("bag_of_words"):
            counter, _ = fit_ngrams(training, **settings)
        featurizer = replace(tokens.featurizer, extractor=counter)
        storage.save(paths.features(name), Features(featurizer, featurizer.rows(tokens.rows)))
