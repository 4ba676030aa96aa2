"""Count n-grams, and single words, over the vocabulary of each fit's training rows."""

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.study import paths
from tarazu.study.features import COUNTS, save_for_every_fit
from tarazu.study.params import Params


def run(params: Params) -> None:
    split = storage.load(paths.NEWS_SPLIT, Split)
    for name in COUNTS:
        save_for_every_fit(params, name, split)
