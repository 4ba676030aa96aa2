"""Tokens and the bag of words on ISNA, beside hazm's chain and CountVectorizer."""

from collections.abc import Iterator

import corpora
import peers
from sklearn.feature_extraction.text import CountVectorizer
from timing import Comparison

import tarazu
from tarazu.text.tokenizer import default_tokenizer


def comparisons() -> Iterator[Comparison]:
    texts, _ = corpora.texts("isna")
    # Run both sides' constructors.
    tarazu.tokenize(texts[:1])
    peers.hazm_chain(texts[:1])

    def unseen() -> list[str]:
        """The texts, once the tokenizer has forgotten the words of the last repeat."""
        default_tokenizer.cache_clear()
        return texts

    yield Comparison(
        work="Tokenize ISNA",
        peer="hazm chain",
        ours=lambda: tarazu.tokenize(unseen()),
        theirs=lambda: peers.hazm_chain(texts),
        target=10,
        repeats=1,
    )
    vectorizer = CountVectorizer(ngram_range=(1, 4), min_df=0.005, lowercase=False)
    yield Comparison(
        work="1- to 4-gram counts of ISNA, from raw text",
        peer="hazm chain, then CountVectorizer",
        ours=lambda: tarazu.BagOfWords().fit_transform(unseen()),
        theirs=lambda: vectorizer.fit_transform(peers.hazm_chain(texts)),
        target=15,
        repeats=1,
    )
