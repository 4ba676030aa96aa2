import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from tarazu.errors import InputError
from tarazu.neural.encoder import EncoderSettings
from tarazu.neural.encoder_files import locate
from tarazu.text.tokenizer import as_articles

FOOTBALL = "تیم ملی فوتبال در بازی دیشب دو گل زد."
COACH = "مربی تیم از بازیکنان و نتیجه مسابقه راضی بود."
BANK = "بانک مرکزی نرخ بهره را برای مهار تورم بالا برد."


@pytest.fixture(scope="module")
def encoder(needs):
    needs("encoder")
    return EncoderSettings().build()


def test_float32_equals_sentence_transformers_and_bfloat16_stays_close(encoder):
    from sentence_transformers import SentenceTransformer

    texts = [FOOTBALL, COACH, BANK, "سلام"]
    plain = SentenceTransformer(str(locate(encoder.name, offline=True)), device="cpu")
    expected = plain.encode(texts, normalize_embeddings=True)
    exact = replace(encoder, bfloat16=False).encode(as_articles(texts))
    np.testing.assert_allclose(exact, expected, atol=1e-5)
    assert (encoder.encode(as_articles(texts)) * expected).sum(1).min() > 0.999


def test_related_articles_lie_closer(encoder):
    football, coach, bank = embeddings = encoder.encode(as_articles([FOOTBALL, COACH, BANK]))
    assert embeddings.dtype == np.float32
    assert football @ coach > football @ bank + 0.2


def test_a_rows_embedding_does_not_depend_on_its_batch(encoder):
    texts = [FOOTBALL, FOOTBALL.replace("دو", "سه"), BANK * 12, "", "گل"]
    alone = [encoder.encode(as_articles([text]))[0] for text in texts]
    np.testing.assert_allclose(encoder.encode(as_articles(texts)), alone, atol=1e-3)
    assert not alone[3].any()
    assert encoder.encode(as_articles([])).shape == (0, 384)


def test_a_long_article_is_the_weighted_mean_of_its_first_passages(encoder):
    short = replace(encoder, passage_words=9, max_passages=2)
    texts = [FOOTBALL, "بانک مرکزی", f"{FOOTBALL} بانک مرکزی", FOOTBALL + f" {FOOTBALL} {BANK}" * 9]
    football, bank, both, cut = short.encode(as_articles(texts))
    mean = 9 * football + 2 * bank
    np.testing.assert_allclose(both, mean / np.linalg.norm(mean), atol=1e-6)
    np.testing.assert_allclose(cut, football, atol=1e-6)


def test_fields_are_read_in_order_and_without_markup(encoder):
    columns = {"body": f"<p>{COACH}</p><script>play()</script>", "label": "x", "title": FOOTBALL}
    article = pa.table(
        {name: pa.array([text], pa.large_string()) for name, text in columns.items()}
    )
    expected = encoder.encode(as_articles([f"{FOOTBALL} {COACH}"]))
    np.testing.assert_array_equal(encoder.encode(article), expected)


def test_the_stored_encoder_holds_no_weights(encoder, saved):
    content, loaded = saved(encoder)
    assert loaded == encoder
    assert len(content) < 1000


def test_a_folder_works_until_its_files_change(encoder, tmp_path):
    source = locate(encoder.name, offline=True)
    for path in source.iterdir():
        (tmp_path / path.name).symlink_to(path)
    copy = EncoderSettings(name=str(tmp_path)).build()
    assert copy.fingerprint == encoder.fingerprint
    (tmp_path / "sentence_bert_config.json").unlink()
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    with pytest.raises(InputError, match="not the one that this model was trained with"):
        copy.encode(as_articles([BANK]))
    changed = EncoderSettings(name=str(tmp_path)).build()
    first, second = changed.encode(as_articles([BANK, f"{BANK} {COACH}"]))
    assert first @ second > 0.999


def test_damaged_weights_get_a_message(encoder, tmp_path):
    (tmp_path / "config.json").symlink_to(locate(encoder.name, offline=True) / "config.json")
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        EncoderSettings(name=str(tmp_path)).build().encode(as_articles([BANK]))


@pytest.mark.parametrize(
    ("name", "value"), [("name", ""), ("max_passages", 0), ("passage_words", "x"), ("bfloat16", 1)]
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        EncoderSettings(**{name: value})
