from functools import partial

import numpy as np
import pytest

from tarazu.corpus.in_memory import as_articles
from tarazu.stack import bags
from tarazu.text.tokenizer import default_tokenizer


@pytest.mark.parametrize("count", [bags.count_words, partial(bags.count_pairs, edition=2)])
def test_counting_by_blocks_changes_no_bit(sample, monkeypatch, count):
    documents = default_tokenizer().encode(as_articles([*sample[:40], "", *sample[40:45], ""]))
    whole, units = count(documents)
    monkeypatch.setattr(bags, "BLOCK_WORDS", 300)
    assert len(documents.ids) > 5 * 300
    joined, merged = count(documents)
    assert np.array_equal(merged, units)
    for name in ("data", "indices", "indptr"):
        assert np.array_equal(getattr(joined, name), getattr(whole, name))
