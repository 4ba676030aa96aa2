"""A member of the sweep in every rotation, beside scikit-learn's cross-validated calibration."""

from collections.abc import Iterator
from functools import partial

import corpora
import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from timing import Comparison

from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.split import split_rows
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.study.features import counted
from tarazu.text.tokenizer import Tokenizer

FOLDS = 4
PLAIN_WORDS = {"ngram_range": (1, 1), "min_df": 1, "min_count": 1, "field_weights": {}}


def comparisons() -> Iterator[Comparison]:
    for name in ("sib200", "isna"):
        texts, labels = map(np.array, corpora.texts(name), [object, str])
        yield Comparison(
            f"`tfidf_svm` in {FOLDS} rotations, raw text to test probabilities, {name}",
            "`CalibratedClassifierCV` of TF-IDF and a linear SVM",
            partial(ours, texts, labels),
            partial(theirs, texts, labels),
            None,
            repeats=2,
        )


def ours(texts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """What the stages from `ingest` to `classify` compute, without their files."""
    articles = as_articles(texts)
    order, identified = identify_articles(articles, labels)
    split = split_rows(identified, 0, 0.2, 0.2, FOLDS)
    tokens = Featurizer(Tokenizer.build()).features(articles.take(order))
    recipe, featurize = (
        Recipe("svm", LinearSVC(), tfidf=True),
        partial(counted, tokens, PLAIN_WORDS),
    )
    fitted = fit_model(recipe, featurize, split, split.training, split.rotations)
    return fitted.predict_proba(split.rows("test"))


def theirs(texts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The same five fits: one for each fold of 80% of the rows, and one to all of those."""
    is_test = np.arange(len(texts)) % 5 == 0
    svm = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    model = CalibratedClassifierCV(svm, cv=FOLDS, ensemble=False)
    return model.fit(texts[~is_test], labels[~is_test]).predict_proba(texts[is_test])
