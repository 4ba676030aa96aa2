"""The text by which a person can recognise an article."""

import pyarrow as pa

from tarazu.errors import shortened
from tarazu.text.clean import plain_text
from tarazu.text.documents import fields_of

MAX_LENGTH = 120
MAX_EXCERPT = 400


def headlines(articles: pa.Table) -> list[str]:
    """Each article's title or, where it has none, the opening of its other fields."""
    pairs = zip(*titles_and_excerpts(articles), strict=True)
    return [title or shortened(excerpt, MAX_LENGTH) for title, excerpt in pairs]


def titles_and_excerpts(articles: pa.Table) -> tuple[list[str], list[str]]:
    """Each article's title, or "" where it has none, and the opening of its other fields."""
    fields = {name: plain_text(articles[name]).to_pylist() for name in fields_of(articles)}
    titles = fields.pop("title", [""] * len(articles))
    others = [" ".join(texts[1:]) for texts in zip(titles, *fields.values(), strict=True)]
    return (
        [shortened(" ".join(text.split()), MAX_LENGTH) for text in titles],
        [shortened(" ".join(text.split()), MAX_EXCERPT) for text in others],
    )
