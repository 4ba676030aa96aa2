"""Encoding articles, beside plain `SentenceTransformer.encode`. Needs the `encoder` extra."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import corpora
from timing import Comparison

from tarazu.errors import InputError
from tarazu.neural.encoder import EncoderSettings
from tarazu.neural.encoder_files import locate
from tarazu.text.tokenizer import as_bodies

ROWS = 100


def comparisons() -> Iterator[Comparison]:
    try:
        encoder = EncoderSettings().build()
    except InputError as reason:
        print(f"Skipped encoder: {reason}", file=sys.stderr)
        return
    from sentence_transformers import SentenceTransformer

    plain = SentenceTransformer(str(locate(encoder.name, encoder.revision)))
    encoder.encode(as_bodies(["."]))  # loading is not timed, on either side
    sentences, articles = (corpora.texts(name)[0][:ROWS] for name in ("sib200", "asriran"))
    cases = [
        ("SIB-200 sentences", encoder, sentences, 1.0),
        ("SIB-200 sentences in float32", replace(encoder, bfloat16=False), sentences, 1.0),
        ("AsrIran articles", encoder, articles, 1.0),
    ]
    for work, ours, texts, target in cases:
        yield Comparison(
            f"Encoding {ROWS} {work}",
            "SentenceTransformer.encode",
            partial(ours.encode, as_bodies(texts)),
            partial(plain.encode, texts),
            target,
            repeats=2,
        )
