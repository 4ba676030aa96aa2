import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from tarazu.errors import InputError
from tarazu.text.bag_of_words import BagOfWords
from tarazu.text.tokenizer import tokenize

TEXTS = [
    "تیم ملی فوتبال دو گل زد",
    "قیمت نفت در بازار بین الملل به 80 دلار رسید",
    "مربی تيم ملي فوتبال از گل ها راضی بود",
    "بازار نفت و قیمت دلار OPEC را نگران کرد",
]
LABELS = ["sport", "economy"] * 2


def assert_equals_count_vectorizer(train, new, **settings):
    ours = BagOfWords(min_count=1, **settings)
    theirs = CountVectorizer(tokenizer=list, preprocessor=list, token_pattern=None, **settings)
    assert (ours.fit_transform(train) != theirs.fit_transform(tokenize(train))).nnz == 0
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())
    assert (ours.transform(new) != theirs.transform(tokenize(new))).nnz == 0


@pytest.mark.parametrize("min_df", [1, 2, 0.5])
@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 4), (2, 3)])
def test_equals_count_vectorizer(ngram_range, min_df):
    new = ["تیم ملی والیبال فوتبال", ""]
    assert_equals_count_vectorizer(TEXTS, new, ngram_range=ngram_range, min_df=min_df)


def test_equals_count_vectorizer_on_real_news(corpora):
    rows = (corpora / "asriran/out.jsonl").read_bytes().splitlines()
    bodies = [json.loads(row)["body"] for row in rows[:400]]
    assert_equals_count_vectorizer(bodies[:300], bodies[300:], ngram_range=(1, 4), min_df=0.005)


def test_rare_and_unseen_words_are_one_token():
    bag = BagOfWords(ngram_range=(1, 1)).fit(["نان نان پنیر", "گردو"])
    assert list(bag.get_feature_names_out()) == ["<unk>", "نان"]
    assert bag.transform(["نان پنیر سبزی"]).toarray().tolist() == [[2, 1]]


def test_works_in_a_searched_pipeline_and_pickles():
    pipeline = make_pipeline(clone(BagOfWords(min_count=1)), MultinomialNB())
    search = GridSearchCV(pipeline, {"bagofwords__ngram_range": [(1, 1), (1, 2)]}, cv=2)
    copy = pickle.loads(pickle.dumps(search.fit(np.array(TEXTS), LABELS)))
    assert list(copy.predict(["فوتبال", "دلار"])) == ["sport", "economy"]


def test_misuse_is_explained():
    with pytest.raises(NotFittedError):
        BagOfWords().transform(TEXTS)
    for texts in ([], ["", "و در به"]):
        with pytest.raises(InputError, match="vocabulary is empty"):
            BagOfWords().fit(texts)
