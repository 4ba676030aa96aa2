"""A line of text by which a person can recognise an article."""

import pyarrow as pa

from tarazu.text.clean import plain_text
from tarazu.text.documents import FIELDS

MAX_LENGTH = 120


def headlines(articles: pa.Table) -> list[str]:
    """Each article's title or, where it has none, the opening of its first field with text."""
    fields = [
        plain_text(articles[name]).to_pylist() for name in FIELDS if name in articles.column_names
    ]
    first_texts = (next(filter(str.strip, texts), "") for texts in zip(*fields, strict=True))
    lines = (" ".join(text.split()) for text in first_texts)
    return [line[:MAX_LENGTH] + "…" * (len(line) > MAX_LENGTH) for line in lines]
