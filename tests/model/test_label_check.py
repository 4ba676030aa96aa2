import numpy as np

from tarazu import as_articles
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.split import split_rows
from tarazu.model import label_check
from tarazu.model.featurizer import Featurizer
from tarazu.text.tokenizer import Tokenizer


def test_a_large_corpus_is_checked_by_its_articles_openings(monkeypatch, sample):
    texts = np.array([row["body"] for row in sample], object)
    order, labels = identify_articles(as_articles(texts), np.resize(["a", "b"], len(texts)))
    split, featurizer = split_rows(labels, 0, 0.2, 0.2), Featurizer(Tokenizer.build())

    def checked(ending):
        features = featurizer.features(as_articles(texts[order] + ending))
        return label_check.label_probabilities(lambda _: features, split, seed=0)

    telltale = np.where(labels.y, " فوتبال" * 5, " بورس" * 5)
    assert np.mean(checked(telltale).argmax(axis=1) == labels.y) > 0.9
    monkeypatch.setattr(label_check, "MAX_WORDS", 1000)
    monkeypatch.setattr(label_check, "FEWEST_WORDS_EACH", 8)
    np.testing.assert_array_equal(checked(telltale), checked(" و"))
