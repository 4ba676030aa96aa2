"""The news study's table, in an order and with ids that ignore the file's order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tarazu.corpus.duplicates import HashedTexts, group_texts
from tarazu.rows.identity import order_and_ids, spell_ids
from tarazu.rows.split import Labels
from tarazu.text.buffers import arrow_of, strings_of
from tarazu.text.clean import split_words
from tarazu.text.documents import FIELDS


def identify_articles(rows: pa.Table, similarity: float) -> tuple[pa.Table, Labels]:
    """Give each row an id and a duplicate group, and part the labels from the text.

    Both come from the cleaned words alone, so no preprocessing setting moves a row.
    """
    fields = [name for name in FIELDS if name in rows.column_names]
    prose = [rows[name] for name in fields if name != "tags" or len(fields) == 1]
    joined = pc.binary_join_element_wise(*prose, strings_of(["\n"])[0])
    texts = HashedTexts.of(*split_words(joined))
    classes, y = np.unique(np.array(rows["label"].to_pylist(), object), return_inverse=True)
    order, ids = order_and_ids(texts.hashes(), y)
    articles = rows.select(["row", *fields]).take(arrow_of(order))
    articles = articles.add_column(0, "id", strings_of(spell_ids(ids)))
    return articles, Labels(ids, group_texts(texts, similarity)[order], y[order], tuple(classes))
