import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from sklearn.base import clone

import tarazu
from tarazu.corpus.split import Labels
from tarazu.errors import InputError
from tarazu.model.explain import driving_words
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.neural.openings import TransformerSettings
from tarazu.neural.transformer import Transformer
from tarazu.neural.transformer_head import shared_backbone
from tarazu.text.tokenizer import Tokenizer, as_bodies

QUICK = Transformer(learning_rate=0.003, output_learning_rate=0.03, bfloat16=False)


@pytest.fixture(scope="module")
def featurizer_of():
    tokenizer = Tokenizer.build(stop_words=["از", "در"])

    def featurizer(folder, max_tokens=24, **settings):
        reader = TransformerSettings(str(folder), max_tokens=max_tokens, **settings).build()
        return Featurizer(tokenizer, reader)

    return featurizer


@pytest.fixture(scope="module")
def folder(make_encoder):
    return make_encoder()


@pytest.fixture(scope="module")
def rows_of(featurizer_of, folder):
    featurizer = featurizer_of(folder)
    return lambda texts: featurizer.documents(as_bodies(texts))


@pytest.fixture(scope="module")
def head(rows_of, texts, y):
    return clone(QUICK).fit(rows_of(texts), y).head_


@pytest.mark.parametrize(
    ("family", "layers"),
    [
        *((family, 2) for family in ("bert", "xlm-roberta", "mpnet", "distilbert", "modernbert")),
        ("deberta-v2", 2),
        ("bert", "all"),
        ("albert", "all"),
    ],
)
def test_it_learns_the_topics(family, layers, make_encoder, featurizer_of, texts, y, saved):
    rows = featurizer_of(make_encoder(family)).documents(as_bodies(texts))
    fitted = clone(QUICK).set_params(layers=layers, epochs=5).fit(rows[np.arange(120)], y[:120])
    _, head = saved(fitted.head_)
    assert (head.scores(rows[np.arange(120, 150)]).argmax(1) == y[120:]).mean() > 0.85
    assert fitted.loss_curve_[-1]["training_loss"] < fitted.loss_curve_[0]["training_loss"]
    assert not any("word_embeddings" in name for name in head.changes)


def test_scores_are_those_of_the_whole_model_with_the_changes_added(head, folder, rows_of, texts):
    import torch
    from transformers import AutoModel, AutoTokenizer

    model, changes = AutoModel.from_pretrained(folder).requires_grad_(False), dict(head.changes)
    for name, weight in model.encoder.layer[1:].named_parameters():
        weight += torch.tensor(changes.pop(f"top.encoder.layer.{name}", 0))
    assert set(changes) == {"output.weight", "output.bias"}  # and nothing of the frozen layer
    for text in texts[:5]:
        ids = AutoTokenizer.from_pretrained(folder)(text, truncation=True, max_length=24).input_ids
        mean = model(torch.tensor([ids]))[0][0].mean(0).numpy()
        expected = changes["output.weight"] @ mean + changes["output.bias"]
        np.testing.assert_allclose(head.scores(rows_of([text]))[0], expected, atol=0.02)


def test_a_rows_scores_do_not_depend_on_its_batch(head, rows_of, texts):
    batch = [*texts[:30], texts[0], "", "فوتبال " * 5000, "ب" * 100_000]
    alone = [head.scores(rows_of([text]))[0] for text in batch]
    np.testing.assert_allclose(head.scores(rows_of(batch)), alone, atol=1e-4)
    assert head.scores(rows_of([])).shape == (0, 3)


def test_fits_share_activations_within_a_bound_that_changes_nothing(
    head, rows_of, texts, y, monkeypatch
):
    def fit_afresh():
        shared_backbone.cache_clear()
        backbone, read = shared_backbone(head.reader, 2, False), []
        lower = backbone._lower
        monkeypatch.setattr(backbone, "_lower", lambda ids: read.append(len(ids)) or lower(ids))
        heads = [clone(QUICK).fit(rows_of(texts), y).head_ for _ in range(2)]
        return heads[1].scores(rows_of(texts)), sum(read), sum(map(len, backbone._cache))

    scores, rows_read, _ = fit_afresh()
    assert rows_read == len(texts)
    np.testing.assert_array_equal(scores, head.scores(rows_of(texts)))
    monkeypatch.setattr("tarazu.neural.backbone.CACHE_BYTES", 500 * 32 * 2)
    bounded, rows_read, tokens_kept = fit_afresh()
    assert rows_read > len(texts)
    assert 400 < tokens_kept <= 500
    np.testing.assert_allclose(bounded, scores, atol=0.01)


def test_a_saved_model_predicts_and_explains(featurizer_of, folder, texts, y, tmp_path):
    features = featurizer_of(folder).features(as_bodies(texts))
    labels = Labels(np.arange(150), np.arange(150), y, ("sport", "economy", "arts"))
    fitted = fit_model(Recipe("transformer", QUICK), lambda _: features, labels, np.arange(150))
    fitted.model.save(tmp_path / "model.tarazu")
    model = tarazu.load(tmp_path / "model.tarazu")
    expected = fitted.predict_proba(np.arange(10))
    np.testing.assert_allclose(model.predict_proba(texts[:10]), expected, atol=1e-4)

    whole, without = "گزارش بانک فوتبال تورم بانک", "گزارش فوتبال تورم"
    words = dict(driving_words(model, model.featurizer.documents(as_bodies([whole])), 1, 3))
    odds = logit(model.predict_proba([whole, without])[:, 1])
    assert words["بانک"] == pytest.approx(odds[0] - odds[1], abs=0.01)


def test_it_reads_the_prompt_and_plain_persian_text(featurizer_of, folder):
    featurizer = featurizer_of(folder, max_tokens=3, prompt="query: ")
    openings = featurizer.documents(as_bodies(["<b>بازيكن</b>\nمی‌رود، تا دور"])).embeddings
    assert openings.prompted() == ["query: بازیکن می‌رود، تا"]


@pytest.mark.parametrize(
    ("family", "max_tokens", "message"),
    [
        ("albert", 24, "cannot be run apart. Set layers to all"),
        ("bert", 67, "max_tokens must be from 3 to 66"),
        ("xlm-roberta", 65, "max_tokens must be from 3 to 64"),
    ],
)
def test_what_a_model_cannot_do_is_named(family, max_tokens, message, make_encoder, featurizer_of):
    rows = featurizer_of(make_encoder(family), max_tokens).documents(as_bodies(["بانک", "فیلم"]))
    with pytest.raises(InputError, match=message):
        Transformer().fit(rows, np.arange(2))


def test_a_model_that_lacks_weights_is_refused(make_encoder, featurizer_of):
    config = make_encoder() / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 4}))
    rows = featurizer_of(config.parent).documents(as_bodies(["بانک", "فیلم"]))
    with pytest.raises(InputError, match="its weights lack"):
        Transformer().fit(rows, np.arange(2))


def test_a_model_without_its_tokenizer_is_refused(make_encoder, featurizer_of):
    folder = make_encoder()
    for file in folder.glob("tokenizer*"):
        file.unlink()
    rows = featurizer_of(folder).documents(as_bodies(["بانک", "فیلم"]))
    with pytest.raises(InputError, match="its tokenizer's files are missing"):
        Transformer().fit(rows, np.arange(2))


def test_changes_that_do_not_fit_are_refused(head, rows_of):
    with pytest.raises(InputError, match="do not fit"):
        replace(head, layers=1).scores(rows_of([""]))


@pytest.mark.parametrize(
    ("name", "value"), [("layers", 0), ("layers", "top"), ("token_dropout", 1), ("epochs", 0)]
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        Transformer(**{name: value}).fit(None, None)
