"""Articles in an order, and with ids, that ignore the order they came in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tarazu.arrays import Ints
from tarazu.corpus.duplicates import HashedTexts, group_texts
from tarazu.corpus.fingerprints import Fingerprints
from tarazu.corpus.identity import content_hashes, order_and_ids
from tarazu.corpus.split import Labels
from tarazu.strings import strings_of
from tarazu.text.documents import fields_of
from tarazu.text.words import split_words

DEFAULT_SIMILARITY = 0.5


def identify_articles(
    articles: pa.Table,
    names: np.ndarray,
    similarity: float = DEFAULT_SIMILARITY,
    keep_wordless: bool = False,
) -> tuple[Ints, Labels]:
    """Give each article an id and a duplicate group, and put them in the order of their ids.

    Both come from the cleaned words alone, so no preprocessing setting moves a row.

    Args:
        articles: A table with text fields.
        names: (n,) each article's label.
        similarity: The Jaccard similarity from which two articles are duplicates.
        keep_wordless: Whether to keep articles with no word, such as a bare picture.

    Returns:
        Positions in `articles`, and the labels in that order.
    """
    kept, texts = hash_articles(articles, keep_wordless)
    classes, y = np.unique(names[kept], return_inverse=True)
    order, row_ids = order_and_ids(texts.hashes, y, _as_typed(articles, kept, texts.hashes))
    groups, signatures, boilerplate = group_texts(texts, similarity, y)
    prints = Fingerprints.of(texts, signatures, boilerplate, similarity)[order]
    labels = Labels(row_ids, groups[order], y[order], tuple(classes.tolist()), fingerprints=prints)
    return kept[order], labels


def hash_articles(articles: pa.Table, keep_wordless: bool = False) -> tuple[Ints, HashedTexts]:
    """The positions of the articles that have words, and those words, with the fields joined."""
    fields = fields_of(articles)
    prose = [articles[name] for name in fields if name != "tags" or len(fields) == 1]
    if len(prose) > 1:
        prose = [pc.binary_join_element_wise(*prose, strings_of(["\n"])[0])]
    words, ids, offsets = split_words(prose[0])
    kept = np.flatnonzero(np.diff(offsets) | keep_wordless)
    return kept, HashedTexts.of(words, ids, np.append(offsets[kept], offsets[-1]))


def _as_typed(articles: pa.Table, kept: Ints, hashes: Ints) -> Ints:
    """(n,) a hash of the raw fields of each row that has a copy, and 0 for the others.

    Copies have the same words, but a model also reads their punctuation and tags.
    """
    _, places, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    copies, typed = np.flatnonzero(counts[places] > 1), np.zeros(len(kept), np.uint64)
    columns = [articles[name] for name in fields_of(articles)]
    cells = ([column[row].as_py() or "" for column in columns] for row in kept[copies].tolist())
    typed[copies] = content_hashes("\0".join(row).encode() for row in cells)
    return typed
