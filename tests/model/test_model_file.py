import json
from pathlib import Path

import numpy as np
import pytest

import tarazu
from tarazu import storage

# Saved by the release that introduced their format. Never make them again: add new ones.
RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["probabilities"])
def test_a_model_from_an_earlier_release_predicts_as_it_did(name, tmp_path, monkeypatch):
    monkeypatch.chdir(RELEASED)  # where two of them find their encoder
    if "needs_torch" in name:
        pytest.importorskip("torch", reason="needs `make extras`")
    model = tarazu.load(RELEASED / name)
    assert list(model.classes_) == EXPECTED["classes"]
    probabilities = model.predict_proba(EXPECTED["texts"])
    np.testing.assert_allclose(probabilities, EXPECTED["probabilities"][name], atol=1e-4)

    model.save(tmp_path / "again")
    again = tarazu.load(tmp_path / "again").predict_proba(EXPECTED["texts"])
    np.testing.assert_array_equal(again, probabilities)


def test_the_current_format_has_a_released_model():
    assert list(RELEASED.glob(f"format{storage.FORMAT_VERSION}-*.tarazu"))


def test_cutting_a_batch_into_jobs_changes_nothing(monkeypatch, sample):
    model, texts = tarazu.load(RELEASED / "format1-stack.tarazu"), [row["body"] for row in sample]
    whole = model.predict_proba(texts)
    monkeypatch.setattr("tarazu.model.model.SHARD_ROWS", 70)
    np.testing.assert_array_equal(model.predict_proba(texts), whole)
    assert model.predict_proba([]).shape == (0, len(model.classes))


def test_a_batch_that_is_scored_on_several_threads_gives_each_row_its_own_result(sample):
    model, texts = tarazu.load(RELEASED / "format4-stack.tarazu"), [row["body"] for row in sample]
    assert model.featurizer.documents(tarazu.as_articles(texts * 10)).are_many
    alone = np.vstack([model.predict_proba([text]) for text in texts[:20]])
    np.testing.assert_array_equal(model.predict_proba(texts * 10)[:20], alone)


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (2, [[0.96892, 0.03108], [0.223705, 0.776295]]),
        (3, [[0.924381, 0.0299, 0.04572], [0.220918, 0.492663, 0.286419]]),
    ],
)
def test_a_released_table_model_predicts_as_it_did(classes, expected):
    model = tarazu.load(RELEASED / f"format2-table-{classes}.tarazu")
    rows = [{"size": 0.1, "colour": "red"}, {"size": None, "colour": "pink"}]
    np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-5)


def test_a_released_table_model_keeps_its_units_and_its_range():
    model = tarazu.load(RELEASED / "format4-table.tarazu")
    rows = [{"weight": "12 kg", "share": "40%"}, {"weight": 40, "share": 0.7}]
    np.testing.assert_allclose(
        model.predict_proba(rows), [[0.961519, 0.038481], [0.080845, 0.919155]], atol=1e-5
    )
    assert model.preprocessor.out_of_range(np.array([[1.0, 1], [9, 0]])).tolist() == [False, True]
