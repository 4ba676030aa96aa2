"""Tokens and the bag of words on ISNA, beside hazm's chain and CountVectorizer."""

from collections.abc import Iterator
from functools import partial

import corpora
import peers
from sklearn.feature_extraction.text import CountVectorizer
from timing import Comparison

import tarazu
from tarazu.text.tokenizer import default_tokenizer


def comparisons() -> Iterator[Comparison]:
    texts, _ = corpora.texts("isna")
    peers.hazm_chain([])
    for work, batch, target in ("100 articles", texts[::75], None), ("ISNA", texts, 10):
        yield Comparison(
            work=f"Tokenize {work}",
            peer="hazm chain",
            ours=partial(tarazu.tokenize, batch),
            theirs=partial(peers.hazm_chain, batch),
            target=target,
            repeats=2,
            prepare=build_tokenizer,
        )
    vectorizer = CountVectorizer(ngram_range=(1, 4), min_df=0.005, lowercase=False)
    yield Comparison(
        work="1- to 4-gram counts of ISNA, from raw text",
        peer="hazm chain, then CountVectorizer",
        ours=lambda: tarazu.BagOfWords().fit_transform(texts),
        theirs=lambda: vectorizer.fit_transform(peers.hazm_chain(texts)),
        target=15,
        repeats=2,
        prepare=build_tokenizer,
    )


def build_tokenizer() -> None:
    """A new one, which remembers no word of the last turn."""
    default_tokenizer.cache_clear()
    default_tokenizer()
