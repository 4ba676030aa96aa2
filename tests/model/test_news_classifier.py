import datetime
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tarazu
from tarazu import InputError, NewsClassifier
from tarazu.evaluation.metrics import accuracy, log_loss

TOPICS = {
    "sport": "فوتبال تیم مربی ورزشگاه داور قهرمانی",
    "economy": "بانک تورم بودجه صادرات مالیات بورس",
    "health": "پزشک بیمار واکسن جراحی دارو پرستار",
}
FILLER = "امروز گزارش شهر مردم هفته خبر نشست سال کشور برنامه رئیس تازه بزرگ راه خانه روز"


def write(n, seed, on_topic=0.5):
    rng = np.random.default_rng(seed)
    labels = [list(TOPICS)[row % 3] for row in range(n)]

    def word(label):
        return rng.choice((TOPICS[label] if rng.random() < on_topic else FILLER).split())

    return [" ".join(word(label) for _ in range(12)) for label in labels], labels


TEXTS, LABELS = write(45, 0)


@pytest.fixture(scope="module")
def model():
    return NewsClassifier().fit(TEXTS, LABELS)


def test_every_method_agrees(model):
    texts, labels = write(30, 1)
    probabilities = model.predict_proba(texts)
    assert model.classes_.tolist() == sorted(TOPICS)
    assert model.predict(texts).tolist() == labels and model.score(texts, labels) == 1
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(np.exp(model.predict_log_proba(texts)), probabilities)
    assert model.predict([]).shape == (0,)


@pytest.mark.parametrize("box", [np.array, tuple, lambda x: pd.Series(x, index=range(45, 0, -1))])
def test_any_container_gives_the_same_model(model, box):
    other = NewsClassifier().fit(box(TEXTS), box(LABELS))
    assert (other.predict_proba(box(TEXTS)) == model.predict_proba(TEXTS)).all()


DAYS = [datetime.date(2020, 1, 2), datetime.date(2020, 1, 1)]


@pytest.mark.parametrize("labels", [[10, -2], [True, False], [5.0, 1.0], ["NA", "007"], DAYS])
def test_two_rows_are_learnt_and_labels_keep_their_type(labels, tmp_path):
    texts = [TOPICS["sport"], TOPICS["health"]]
    model = NewsClassifier().fit(texts, labels)
    assert repr(model.predict(["مربی تیم", "جراحی بیمار"]).tolist()) == repr(labels)
    model.save(tmp_path / "model")
    saved = [str(day) for day in DAYS] if labels is DAYS else labels
    assert repr(tarazu.load(tmp_path / "model").predict(texts).tolist()) == repr(saved)


def test_a_class_of_one_row_can_be_predicted():
    poem = "غزل شاعر دیوان قافیه مثنوی"
    model = NewsClassifier().fit([*TEXTS, poem], [*LABELS, "poetry"])
    assert model.predict([poem]).tolist() == ["poetry"]


@pytest.mark.parametrize("text", ["", None, "یک متن تکراری"])
def test_identical_texts_lean_to_the_larger_class_without_certainty(text):
    model = NewsClassifier().fit([text] * 40, ["a"] * 30 + ["b"] * 10)
    assert model.predict_proba([text, "چیز دیگر"])[:, 0] == pytest.approx(0.75, abs=0.15)


def test_repeated_rows_do_not_make_it_overconfident():
    texts, labels = write(90, 0, on_topic=0.08)
    new_texts, new_labels = write(600, 1, on_topic=0.08)
    model = NewsClassifier().fit(texts * 4 + [f"{text} پایان" for text in texts], labels * 5)
    confidence = model.predict_proba(new_texts).max(axis=1).mean()
    assert confidence < model.score(new_texts, new_labels) + 0.07
    assert len(model.model_.track_record.correct) <= 90


def test_it_works_in_scikit_learns_tools():
    pipeline = make_pipeline(FunctionTransformer(list), NewsClassifier())
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=2).min() > 0.9
    grid = {"max_features": [1, 1000]}
    search = GridSearchCV(NewsClassifier(), grid, cv=2, scoring="neg_log_loss").fit(TEXTS, LABELS)
    assert search.best_params_ == {"max_features": 1000}


@pytest.mark.parametrize(
    "setting",
    [{"regularization": 9}, {"stem": True}, {"stop_words": ["تیم"]}, {"random_state": 1}],
)
def test_each_setting_takes_effect_at_the_next_fit(model, setting):
    before, other = model.predict_proba(TEXTS), pickle.loads(pickle.dumps(model))
    assert (other.set_params(**setting).predict_proba(TEXTS) == before).all()
    after = other.fit(TEXTS, LABELS).predict_proba(TEXTS)
    assert (after != before).any()
    assert (clone(other).fit(TEXTS, LABELS).predict_proba(TEXTS) == after).all()


def test_an_unfitted_model_says_so(tmp_path):
    with pytest.raises(NotFittedError):
        NewsClassifier().predict(TEXTS)
    with pytest.raises(NotFittedError):
        NewsClassifier().save(tmp_path / "model")


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], ["x"], "one label per text"),
        (["a", "b"], None, "one label per text"),
        (["a", "b", "c"], ["x", "y", float("nan")], "index 2 is missing"),
        (["a", "b"], pd.Series(["x", 1]), "cannot be sorted"),
        (["a", "b"], ["x", "x"], "two classes"),
        ([], [], "two classes"),
        ("ab", ["x", "y"], "list of texts"),
    ],
)
def test_bad_input_is_explained(texts, labels, message):
    with pytest.raises(InputError, match=message):
        NewsClassifier().fit(texts, labels)


def test_another_process_saves_the_same_bytes(model, tmp_path):
    model.save(str(tmp_path / "here"))
    code = f"import tarazu; tarazu.NewsClassifier().fit({TEXTS}, {LABELS}).save('there')"
    environment = os.environ | {"PYTHONHASHSEED": "1", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()
    assert (
        tarazu.load(tmp_path / "there").predict_proba(TEXTS) == model.predict_proba(TEXTS)
    ).all()


def test_held_out_figures_on_real_sentences(corpora):
    corpus = tarazu.read_corpus(corpora / "sib200")
    model = NewsClassifier().fit(corpus["text"], corpus["label"])
    y = np.searchsorted(model.classes_, corpus["label"])
    assert accuracy(y, model.held_out_probabilities_) > 0.77
    assert log_loss(y, model.held_out_probabilities_) < 0.65


@pytest.mark.parametrize("labels", [[1, "1", "b"], [0.1, 0.25, 0.7], [["a"], ["a", "b"], []]])
def test_labels_that_are_not_classes_are_refused(labels):
    with pytest.raises(InputError, match="labels"):
        NewsClassifier().fit(["یک", "دو", "سه"], labels)
