import json
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from tarazu.errors import InputError
from tarazu.neural.encoder import EncoderSettings, SentenceEncoder
from tarazu.neural.encoder_files import locate
from tarazu.text.tokenizer import as_bodies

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
    plain = SentenceTransformer(str(locate(encoder.name, encoder.revision)), device="cpu")
    expected = plain.encode(texts, normalize_embeddings=True)
    exact = replace(encoder, bfloat16=False).encode(as_bodies(texts))
    np.testing.assert_allclose(exact, expected, atol=1e-5)
    assert (encoder.encode(as_bodies(texts)) * expected).sum(1).min() > 0.999


def test_related_articles_lie_closer(encoder):
    football, coach, bank = embeddings = encoder.encode(as_bodies([FOOTBALL, COACH, BANK]))
    assert embeddings.dtype == np.float32
    assert football @ coach > football @ bank + 0.2


def test_a_rows_embedding_does_not_depend_on_its_batch(encoder):
    texts = [FOOTBALL, FOOTBALL.replace("دو", "سه"), BANK * 12, "", "گل"]
    alone = [encoder.encode(as_bodies([text]))[0] for text in texts]
    np.testing.assert_allclose(encoder.encode(as_bodies(texts)), alone, atol=1e-3)
    assert not alone[3].any()
    assert encoder.encode(as_bodies([])).shape == (0, 768)


def test_a_long_article_is_the_weighted_mean_of_its_first_passages(encoder):
    short = replace(encoder, passage_words=9, max_passages=2)
    texts = [FOOTBALL, "بانک مرکزی", f"{FOOTBALL} بانک مرکزی", FOOTBALL + f" {FOOTBALL} {BANK}" * 9]
    football, bank, both, cut = short.encode(as_bodies(texts))
    mean = 9 * football + 2 * bank
    np.testing.assert_allclose(both, mean / np.linalg.norm(mean), atol=1e-6)
    np.testing.assert_allclose(cut, football, atol=1e-6)


def test_fields_are_read_in_order_and_without_markup(encoder):
    columns = {"body": f"<p>{COACH}</p><script>play()</script>", "label": "x", "title": FOOTBALL}
    article = pa.table(
        {name: pa.array([text], pa.large_string()) for name, text in columns.items()}
    )
    expected = encoder.encode(as_bodies([f"{FOOTBALL} {COACH}"]))
    np.testing.assert_array_equal(encoder.encode(article), expected)


def test_the_stored_encoder_holds_no_weights(encoder, saved):
    content, loaded = saved(encoder)
    assert loaded == encoder
    assert len(content) < 1000


def test_a_folder_works_until_its_files_change(encoder, tmp_path):
    source = locate(encoder.name, encoder.revision)
    for path in source.iterdir():
        (tmp_path / path.name).symlink_to(path)
    copy = EncoderSettings(name=str(tmp_path)).build()
    assert copy.fingerprint == encoder.fingerprint
    (tmp_path / "sentence_bert_config.json").unlink()
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    with pytest.raises(InputError, match="not the one that this model was trained with"):
        copy.encode(as_bodies([BANK]))
    changed = EncoderSettings(name=str(tmp_path)).build()
    first, second = changed.encode(as_bodies([BANK, f"{BANK} {COACH}"]))
    assert first @ second > 0.999


def test_missing_files_show_before_any_article_needs_them(make_encoder):
    encoder = EncoderSettings(str(folder := make_encoder())).build()
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="is not a folder"):
        encoder.read(as_bodies([FOOTBALL]))


def test_the_default_is_pinned(encoder):
    assert encoder.name.endswith("/paraphrase-multilingual-mpnet-base-v2")
    assert encoder.revision == "4328cf26390c98c5e3c738b4460a05b95f4911f5"


def test_a_model_keeps_its_commit_when_the_branch_moves_on(make_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    cached, old, new = tmp_path / "models--owner--tiny", "a" * 40, "b" * 40
    shutil.copytree(make_encoder(), cached / "snapshots" / old)
    shutil.copytree(make_encoder(hidden_size=16), cached / "snapshots" / new)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(old)
    first = EncoderSettings("owner/tiny").build()
    (cached / "refs/main").write_text(new)
    assert first.revision == old
    assert first.encode(as_bodies([BANK])).shape == (1, 32)
    assert EncoderSettings("owner/tiny").build().encode(as_bodies([BANK])).shape == (1, 16)
    assert EncoderSettings("owner/tiny", revision=old).build() == first
    with pytest.raises(InputError, match="at revision v9"):
        EncoderSettings("owner/tiny", revision="v9").build()


def test_a_models_own_prompt_is_applied_unless_overruled(make_encoder, tmp_path):
    folder = str(shutil.copytree(make_encoder(), tmp_path / "multilingual-e5-tiny"))
    own, bare = EncoderSettings(folder).build(), EncoderSettings(folder, prompt="").build()
    plain, typed = bare.encode(as_bodies([BANK, f"query: {BANK}"]))
    np.testing.assert_allclose(own.encode(as_bodies([BANK]))[0], typed, atol=1e-6)
    assert abs(plain - typed).max() > 0.01
    earlier = SentenceEncoder(own.name, own.fingerprint, 80, 3, True)  # all that format 2 held
    np.testing.assert_allclose(earlier.encode(as_bodies([BANK]))[0], plain, atol=1e-6)


@pytest.mark.pipeline
def test_a_change_to_a_folders_files_makes_its_stage_stale(make_encoder, study):
    folder = shutil.copytree(make_encoder(), study.path / "tiny")
    study.git("checkout", "HEAD~", "--", "conf/classifiers/stack.yaml")
    settings = ("-S", "sweep=neural", "-S", "features.encoder.name=tiny")
    refused = study.run("dvc", "exp", "run", *settings, check=False)
    assert "features.encoder.name: git does not ignore tiny" in refused.stderr
    folder = folder.rename(study.path / "data/raw/tiny")
    study.run("dvc", "exp", "run", *settings[:3], "features.encoder.name=data/raw/tiny", "embed")
    assert json.loads(study.run("dvc", "status", "--json", "embed").stdout) == {}
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    assert "data/raw/tiny" in study.run("dvc", "status", "embed").stdout


def test_damaged_weights_get_a_message(encoder, tmp_path):
    (tmp_path / "config.json").symlink_to(locate(encoder.name, encoder.revision) / "config.json")
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        EncoderSettings(name=str(tmp_path)).build().encode(as_bodies([BANK]))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("name", ""),
        ("revision", 7),
        ("prompt", False),
        ("max_passages", 0),
        ("passage_words", "x"),
        ("bfloat16", 1),
    ],
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        EncoderSettings(**{name: value})
