import numpy as np
import pytest
from scipy.sparse import csr_array

from tarazu import ragged, storage
from tarazu.corpus.in_memory import as_articles
from tarazu.model.featurizer import Featurizer
from tarazu.model.packed_counts import PackedCounts
from tarazu.study.features import counted
from tarazu.text.tokenizer import default_tokenizer


@pytest.mark.parametrize(("largest", "size"), [(255, 1), (256, 2), (0.1, 8), (1e30, 8)])
def test_rows_come_back_unchanged(tmp_path, monkeypatch, largest, size):
    monkeypatch.setattr(ragged, "_BLOCK_ITEMS", 50)
    rng = np.random.default_rng(0)
    dense, rows = rng.poisson(0.2, (20, 300)).astype(float), rng.permutation(20)
    dense[3], dense[7, -1] = 0, largest
    blocks = [csr_array(dense[part]) for part in np.split(rows, [15, 15])]
    storage.save(tmp_path / "counts", PackedCounts.of(blocks, rows))
    packed = storage.load(tmp_path / "counts", PackedCounts)
    assert packed.values.itemsize == size
    for asked in (np.arange(20), np.array([7, 3, 7]), rows[:0]):
        assert np.array_equal(packed[asked].toarray(), dense[asked])


@pytest.mark.parametrize("training", [np.arange(30), np.arange(29, 0, -2)])
def test_training_rows_keep_the_counts_that_new_articles_would_get(sample, training):
    articles = as_articles(sample[:30])
    tokens = Featurizer(default_tokenizer()).features(articles)
    settings = {"ngram_range": (1, 3), "min_df": 2, "min_count": 2, "count_unknown": False}
    features = counted(tokens, settings | {"field_weights": {"title": 0.5}}, training)
    anew = features.featurizer.features(articles).rows
    assert np.array_equal(features.rows[np.arange(30)].toarray(), anew.toarray())
