"""What a Persian text classifier is usually built from: the peers that we are measured against."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np


@cache
def _hazm_steps() -> Callable[[str], str]:
    import hazm

    normalize = hazm.Normalizer().normalize
    split_words = hazm.WordTokenizer().tokenize
    stem, lemmatize = hazm.Stemmer().stem, hazm.Lemmatizer().lemmatize
    stop_words = frozenset(hazm.stopwords_list())

    def steps(text: str) -> str:
        tokens = [
            lemmatize(stem(word))
            for sentence in hazm.sent_tokenize(normalize(text))
            for word in split_words(sentence)
        ]
        return " ".join(token for token in tokens if token not in stop_words)

    return steps


def hazm_chain(texts: Iterable[str]) -> list[str]:
    """Normalize, tokenize, stem, lemmatize and drop stop words, one article at a time.

    hazm's objects are built on the first call: make one with no texts before timing.
    """
    return list(map(_hazm_steps(), texts))


def original_study() -> Any:
    """The best of the nine original classifiers: complement naive Bayes on 1- to 4-gram counts."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import ComplementNB
    from sklearn.pipeline import make_pipeline

    counts = CountVectorizer(ngram_range=(1, 4), min_df=0.005, lowercase=False)
    return make_pipeline(counts, ComplementNB())


def tfidf_svm() -> Any:
    """Sublinear TF-IDF and a linear SVM, calibrated with one temperature."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    svm = CalibratedClassifierCV(LinearSVC(random_state=0), method="temperature", ensemble=False)
    return make_pipeline(TfidfVectorizer(sublinear_tf=True), svm)


class FastText:
    """Supervised fastText behind scikit-learn's `fit` and `predict_proba`."""

    _PREFIX = "__label__"

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        import fasttext

        self.classes_, codes = np.unique(labels, return_inverse=True)
        # fastText reads its file in order, and corpora come sorted by class.
        order = np.random.default_rng(0).permutation(len(texts))
        lines = (f"{self._PREFIX}{codes[row]} {_one_line(texts[row])}" for row in order)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            path.write_text("".join(lines), encoding="utf-8")
            self._model = fasttext.train_supervised(
                str(path), epoch=50, lr=1.0, thread=12, verbose=0
            )
        return self

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        probabilities = np.zeros((len(texts), len(self.classes_)))
        for row, text in enumerate(texts):
            for probability, name in self._model.f.predict(_one_line(text), -1, 0.0, "strict"):
                probabilities[row, int(name[len(self._PREFIX) :])] = probability
        return probabilities


class FrozenEncoder:
    """Logistic regression on the directions of sentence embeddings from their mean."""

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import Normalizer, StandardScaler

        steps = StandardScaler(with_std=False), Normalizer()
        self._model = make_pipeline(*steps, LogisticRegression(alpha=0.1, max_iter=500))
        self._model.fit(self._encode(texts), labels)
        return self

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        return self._model.predict_proba(self._encode(texts))

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        persian = str.maketrans("يك", "یک")
        starts = [" ".join(text.translate(persian).split()[:110]) for text in texts]
        return _sentence_transformer().encode(starts)


@cache
def _sentence_transformer() -> Any:
    from sentence_transformers import SentenceTransformer

    from tarazu.neural.encoder_files import DEFAULT_NAME

    return SentenceTransformer(DEFAULT_NAME, device="cpu", model_kwargs={"dtype": "bfloat16"})


def _one_line(text: str) -> str:
    return " ".join(text.split()) + "\n"
