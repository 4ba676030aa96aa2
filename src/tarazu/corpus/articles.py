"""The news study's table, in an order and with ids that ignore the file's order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tarazu.corpus.duplicates import HashedTexts, group_texts
from tarazu.corpus.identity import order_and_ids, spell_ids
from tarazu.corpus.split import Labels
from tarazu.strings import arrow_of, strings_of
from tarazu.text.clean import split_words
from tarazu.text.documents import fields_of


def identify_articles(rows: pa.Table, similarity: float) -> tuple[pa.Table, Labels, list[str]]:
    """Give each row an id and a duplicate group, and part the labels from the text.

    Both come from the cleaned words alone, so no preprocessing setting moves a row. Rows with no
    word, such as a bare picture, are left out, and their places come last.
    """
    fields = fields_of(rows)
    prose = [rows[name] for name in fields if name != "tags" or len(fields) == 1]
    words, ids, offsets = split_words(pc.binary_join_element_wise(*prose, strings_of(["\n"])[0]))
    kept, wordless = np.flatnonzero(np.diff(offsets)), np.flatnonzero(np.diff(offsets) == 0)
    texts = HashedTexts.of(words, ids, np.unique(offsets))

    names = np.array(rows["label"].to_pylist(), object)[kept]
    classes, y = np.unique(names, return_inverse=True)
    order, row_ids = order_and_ids(texts.hashes(), y)
    articles = rows.select(["row", *fields]).take(arrow_of(kept[order]))
    return (
        articles.add_column(0, "id", strings_of(spell_ids(row_ids))),
        Labels(row_ids, group_texts(texts, similarity)[order], y[order], tuple(classes)),
        rows["row"].take(arrow_of(wordless)).to_pylist(),
    )
