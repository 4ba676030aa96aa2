"""The words that drove a decision, found the same way for every classifier: by removing them."""

from dataclasses import replace

import numpy as np

from tarazu.model.model import Model
from tarazu.ragged import offsets_of
from tarazu.strings import arrow_of
from tarazu.text.documents import Documents

# Each candidate costs one more prediction, so a very long article is judged by its opening.
MAX_WORDS_PER_FIELD = 1000
MAX_CANDIDATES = 300


def driving_words(
    model: Model, article: Documents, code: int, count: int
) -> list[tuple[str, float]]:
    """The words whose removal lowers the log odds of class `code` most, each with that drop.

    All forms of a token go together, and its first form in the article names them.
    """
    lengths = np.diff(article.offsets)
    fields = np.repeat(np.arange(len(lengths)), lengths)
    opening = np.arange(len(fields)) - article.offsets[fields] < MAX_WORDS_PER_FIELD
    used, ids = np.unique(article.ids[opening], return_inverse=True)
    words, terms = (column.take(arrow_of(used)) for column in (article.words, article.terms))
    fields = fields[opening]

    spelt = np.array(terms.to_pylist(), object)[ids]
    distinct, first_places, tokens = np.unique(spelt, return_index=True, return_inverse=True)
    places = np.sort(first_places[distinct != ""])[:MAX_CANDIDATES]
    # The first copy loses nothing.
    copies, positions = np.nonzero(tokens != np.concatenate([[-1], tokens[places]])[:, None])
    runs = np.bincount(
        copies * len(lengths) + fields[positions], minlength=(len(places) + 1) * len(lengths)
    )
    variants = replace(
        article[np.zeros(len(places) + 1, int)] if article.embeddings is not None else article,
        words=words,
        terms=terms,
        ids=ids[positions].astype(np.int32),
        offsets=offsets_of(runs),
    )
    scores = model.scores(variants)
    probabilities = model.calibrator.predict_proba(scores)
    odds = np.log(probabilities[:, code] / np.delete(probabilities, code, axis=1).sum(axis=1))
    leads = scores[:, code] - scores.mean(axis=1)
    drops, score_drops = odds[0] - odds[1:], leads[0] - leads[1:]
    # A calibrator may be flat here, and then the scores say which words count.
    helping = np.flatnonzero(np.where(drops == 0, score_drops, drops) > 0)
    strongest = helping[np.lexsort((-score_drops[helping], -drops[helping]))][:count]
    return [(words[ids[places[i]]].as_py(), float(drops[i])) for i in strongest]
