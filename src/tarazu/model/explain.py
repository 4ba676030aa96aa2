"""The words that drove a decision, found the same way for every classifier: by removing them."""

from dataclasses import replace

import numpy as np

from tarazu.model.model import Model
from tarazu.ragged import offsets_of
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents
from tarazu.text.tokenizer import Tokenizer

# Each candidate costs one more prediction, so a very long article is judged by its opening.
MAX_WORDS_PER_FIELD = 1000
MAX_CANDIDATES = 300


def driving_words(
    model: Model, article: Documents, code: int, count: int
) -> list[tuple[str, float]]:
    """The words whose removal lowers the log odds of class `code` most, each with that drop.

    All forms of a token go together, and its first form in the article names them.
    """
    opening, terms = _opening(article)
    distinct, first_places = np.unique(terms, return_index=True)
    places = np.sort(first_places[distinct != ""])[:MAX_CANDIDATES]
    removed = [None, *terms[places]]  # the first copy loses nothing
    variants = _without_each(article, removed, model.featurizer.tokenizer)
    scores = model.scores(variants)
    probabilities = model.calibrator.predict_proba(scores)
    odds = np.log(probabilities[:, code] / np.delete(probabilities, code, axis=1).sum(axis=1))
    leads = scores[:, code] - scores.mean(axis=1)
    drops, score_drops = odds[0] - odds[1:], leads[0] - leads[1:]
    # A calibrator may be flat here, and then the scores say which words count.
    helping = np.flatnonzero(np.where(drops == 0, score_drops, drops) > 0)
    strongest = helping[np.lexsort((-score_drops[helping], -drops[helping]))][:count]
    return [(opening.words[opening.ids[places[i]]].as_py(), float(drops[i])) for i in strongest]


def _opening(article: Documents) -> tuple[Documents, np.ndarray]:
    """One article cut short, with only the words that it uses, and the token at each place."""
    lengths = np.minimum(np.diff(article.offsets), MAX_WORDS_PER_FIELD)
    opening = article.at(article.offsets[:-1], lengths, offsets_of(lengths))
    used, ids = np.unique(opening.ids, return_inverse=True)
    words, terms = (column.take(arrow_of(used)) for column in (article.words, article.terms))
    opening = replace(opening, words=words, terms=terms, ids=ids.astype(np.int32))
    return opening, np.array(terms.to_pylist(), object)[ids]


def _without_each(article: Documents, removed: list[str | None], tokenizer: Tokenizer) -> Documents:
    """A copy of the article's opening for each token, which that copy lacks."""
    opening, terms = _opening(replace(article, branches=()))
    copies = opening[np.zeros(len(removed), int)]
    kept = terms != np.array(removed, object)[:, None]
    places = np.flatnonzero(kept)
    copies = copies.at(places, np.ones_like(places), offsets_of(kept.ravel())[copies.offsets])
    if hasattr(article.embeddings, "without"):  # a transformer reads the text, not the word ids
        copies = replace(copies, embeddings=article.embeddings.without(removed, tokenizer.tokenize))
    branches = tuple(_without_each(branch, removed, tokenizer) for branch in article.branches)
    return replace(copies, branches=branches, are_variants=True)
