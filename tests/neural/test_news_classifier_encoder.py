import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

import tarazu
from tarazu.errors import InputError
from tarazu.model.explain import driving_words
from tarazu.neural.encoder import SentenceEncoder
from tarazu.text.tokenizer import as_bodies

NAMES = np.array(["فوتبال", "بانک", "سینما"])


@pytest.fixture(scope="module")
def folder(make_encoder):
    return make_encoder()


@pytest.fixture(scope="module")
def short(texts):
    return [" ".join(text.split()[:2]) for text in texts]


@pytest.fixture(scope="module")
def fitted(folder, short, y):
    classifier = tarazu.NewsClassifier(encoder=folder, descriptions={"بانك": "تورم بازار"})
    return clone(classifier).fit(short[:90], NAMES[y[:90]])


def test_it_is_stack_encoder_and_its_file_gives_the_same(fitted, short, y, tmp_path):
    fitted.save(tmp_path / "model")
    loaded, expected = tarazu.load(tmp_path / "model"), fitted.predict_proba(short[90:])
    assert loaded.name == "stack_encoder"
    assert fitted.score(short[90:], NAMES[y[90:]]) > 0.7
    np.testing.assert_array_equal(loaded.predict_proba(short[90:]), expected)
    alone = [loaded.predict_proba([text])[0] for text in short[90:]]
    np.testing.assert_array_equal(alone, expected)


def test_arabic_letters_give_the_same_result(fitted):
    persian, arabic = fitted.predict_proba(["امروز کشور فیلم بانک", "امروز كشور فيلم بانك"])
    assert persian.max() < 0.99
    np.testing.assert_array_equal(persian, arabic)


def test_a_sure_article_is_never_encoded(fitted, texts, monkeypatch):
    monkeypatch.setattr(SentenceEncoder, "embed", None)
    assert fitted.predict_proba([max(texts, key=len)]).max() >= 0.99


@pytest.mark.parametrize(("margin", "one_way"), [(-1e-6, 0), (1e-6, 2)])
def test_an_article_at_the_threshold_is_explained_by_its_own_blend(fitted, margin, one_way):
    model = fitted.model_
    article = model.featurizer.documents(as_bodies(["فیلم سینما بانک امروز"]))
    top = np.exp(replace(model.head, cascade=None).scores(article).max())

    def words(below):
        head = replace(model.head, cascade=replace(model.head.cascade, below=below))
        return driving_words(replace(model, head=head), article, 2, 8)

    assert words(top + margin) == words(one_way) != []


def test_with_no_encoder_nothing_of_pytorch_or_the_hub_is_imported(texts, y):
    code = (
        "import json, sys, tarazu; texts, y = json.load(sys.stdin);"
        "tarazu.NewsClassifier().fit(texts, y).predict(texts); print(*sys.modules)"
    )
    given = json.dumps([texts, y.tolist()])
    loaded = subprocess.check_output([sys.executable, "-c", code], input=given, text=True).split()
    assert not {"torch", "transformers", "huggingface_hub"} & set(loaded)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"descriptions": {"ورزش": "توپ"}}, "descriptions has 'ورزش', but the classes are"),
        ({"descriptions": ["توپ"]}, "descriptions must be"),
        ({"descriptions": {"بانک": "پول"}, "encoder": None}, "this model has none"),
        ({"encoder": True}, "encoder: name must be a model's name or folder"),
    ],
)
def test_wrong_settings_are_named(folder, short, y, settings, message):
    with pytest.raises(InputError, match=message):
        tarazu.NewsClassifier(**{"encoder": folder} | settings).fit(short, NAMES[y])
