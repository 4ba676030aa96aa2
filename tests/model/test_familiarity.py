"""Articles that a model knows nothing about are flagged, and ordinary ones seldom are."""

import csv
import io
import json
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

import tarazu
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.model.familiarity import Familiarity, batch_notice
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.model.labelling import labeller_of
from tarazu.model.model import CANNOT_TELL
from tarazu.stack.classifier import Stack
from tarazu.text.cleaning import Cleaning
from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import Tokenizer, default_tokenizer

LINES = json.loads(Path(__file__).with_name("languages.json").read_text())
FOREIGN, PERSIAN = [line for lines in LINES["foreign"].values() for line in lines], LINES["persian"]
RELEASED = Path(__file__).with_name("released")
# Made-up words in the Latin script: a row for each of four topics, and one that they all use.
WORDS = np.array(["".join(w) for w in product("bdfgk", "aeiou", "lmnrs", "aeiou", "tvz")])
WORDS = np.random.default_rng(0).permutation(WORDS).reshape(5, -1)
ZIPF = (weights := 1 / np.arange(1, WORDS.shape[1] + 1)) / weights.sum()


def write(n, seed, topics=(0, 1, 2), words=(30, 90)):
    """Texts and their topics. Three words in ten are on the topic."""
    rng = np.random.default_rng(seed)
    y = np.resize(topics, n)
    draws = (rng.choice(len(ZIPF), rng.integers(*words), p=ZIPF) for _ in y)
    texts = [
        " ".join(WORDS[np.where(rng.random(len(drawn)) < 0.3, topic, -1), drawn])
        for topic, drawn in zip(y, draws, strict=True)
    ]
    return texts, y


def fitted(texts, y, kind="stack", featurizer=None):
    articles = as_articles(texts)
    order, labels = identify_articles(articles, np.array(y).astype(str).astype(object))
    featurizer = featurizer or Featurizer(default_tokenizer(), cleaning=Cleaning(joined=True))
    tokens = featurizer.features(articles.take(order))

    def counts(rows):
        return tokens.extracted(fit_ngrams(tokens.rows[rows], (1, 1), 1, 1, {})[0])

    if kind == "stack":
        return fit_model(Recipe(kind, Stack()), lambda _: tokens, labels, np.arange(len(order)))
    return fit_model(Recipe(kind, MultinomialNB()), counts, labels, np.arange(len(order)))


def familiarity_of(texts, y, groups=None):
    documents, rows = default_tokenizer().encode(as_articles(texts)), np.arange(len(texts))
    return Familiarity.fit(documents, y, rows if groups is None else groups, rows, seed=0)


def flags(familiarity, texts):
    return familiarity.verdicts(default_tokenizer().encode(as_articles(texts))).unfamiliar


def run(model, texts, *options):
    command = sys.executable, "-m", "tarazu", "predict", "--model", model, *options
    lines = "\n".join(json.dumps({"text": text}) for text in texts)
    return subprocess.run(command, input=lines, capture_output=True, text=True, check=True)


@pytest.fixture(scope="module")
def persian(frame):
    return tarazu.NewsClassifier().fit(frame, frame["label"])


@pytest.fixture(scope="module", params=["stack", "bayes"])
def topical(request):
    return fitted(*write(600, 0), request.param).model


def test_an_unseen_topic_is_flagged_whatever_the_classifier(topical):
    assert topical.unfamiliar(write(1000, 1)[0]).mean() <= 0.05
    assert topical.unfamiliar(write(200, 2, topics=[3])[0]).mean() >= 0.7


def test_a_headline_is_set_beside_headlines(topical):
    assert topical.unfamiliar(write(1000, 3, words=(2, 10))[0]).mean() <= 0.05


@pytest.mark.parametrize("rows", [3, 30, 100, 400])
@pytest.mark.parametrize("words", [(4, 20), (2, 200)], ids=["sentences", "any length"])
def test_few_ordinary_articles_are_flagged_at_any_size(rows, words):
    ordinary = write(600, 9, words=words)[0]
    for seed in range(3):
        assert flags(familiarity_of(*write(rows, seed, words=words))[0], ordinary).mean() <= 0.05


def test_reprints_do_not_vouch_for_each_other():
    texts, y = write(200, 0)
    familiarity, verdicts = familiarity_of(texts * 3, np.tile(y, 3), np.tile(np.arange(200), 3))
    assert flags(familiarity, write(600, 1)[0]).mean() <= 0.05
    assert verdicts.unfamiliar.any()
    assert (verdicts.unfamiliar.reshape(3, -1) == verdicts.unfamiliar[:200]).all()


def test_many_rows_and_classes_are_sampled_and_merged(monkeypatch):
    monkeypatch.setattr("tarazu.model.familiarity._MAX_ROWS", 300)
    monkeypatch.setattr("tarazu.model.familiarity._MAX_COLUMNS", 2)
    monkeypatch.setattr("tarazu.model.familiarity._BLOCK_ROWS", 250)
    texts, y = write(900, 0)
    familiarity, verdicts = familiarity_of([*texts, FOREIGN[12]], np.append(y, 0))
    assert (familiarity.scores.shape[1], familiarity.ridge.shape[1]) == (300, 2)
    assert 0 < verdicts.unfamiliar.mean() <= 0.05
    assert np.flatnonzero(verdicts.foreign).tolist() == [900]


@pytest.mark.parametrize(("kind", "rows"), [("stack", 30), ("stack", 400), ("bayes", 400)])
def test_another_language_is_flagged_and_never_confident(frame, kind, rows):
    model = fitted(frame["text"][:rows], frame["label"][:rows], kind).model
    assert model.unfamiliar(FOREIGN).all()
    assert model.predict_proba(FOREIGN).max() < 1 / len(model.classes) + 0.01
    ordinary, unhedged = [*PERSIAN, *frame["text"]], replace(model, familiarity=None)
    np.testing.assert_array_equal(model.predict_proba(ordinary), unhedged.predict_proba(ordinary))
    np.testing.assert_array_equal(model.predict(FOREIGN[:40]), unhedged.predict(FOREIGN[:40]))


def test_an_encoder_that_knows_every_language_changes_nothing(frame):
    class Oracle:
        def read(self, articles):
            classes = dict(zip(frame["text"], frame["label"].factorize()[0], strict=True))
            return np.eye(7, dtype="f4")[[classes.get(t, 0) for t in articles["body"].to_pylist()]]

    featurizer = Featurizer(default_tokenizer(), Oracle(), cleaning=Cleaning(joined=True))
    model = fitted(frame["text"], frame["label"].factorize()[0], featurizer=featurizer).model
    assert replace(model, familiarity=None).predict_proba(FOREIGN).max(axis=1).min() > 0.5
    assert model.predict_proba(FOREIGN).max() < 0.16
    assert model.unfamiliar(FOREIGN).all()


def test_unfolded_spellings_are_told_apart_too(frame):
    featurizer = Featurizer(Tokenizer.build(normalize=False))
    model = fitted(frame["text"][:60], frame["label"][:60], "bayes", featurizer).model
    assert model.unfamiliar([lines[0] for lines in LINES["foreign"].values()]).all()
    assert not model.unfamiliar(PERSIAN).any()


def test_short_persian_and_latin_names_are_ordinary(persian):
    assert not persian.unfamiliar(["تیم فوتبال", "بازار ارز", "شرکت Apple گوشی iPhone ساخت"]).any()


def test_a_models_own_language_is_whatever_it_was_trained_on(topical, frame):
    foreign = [frame["text"][0], LINES["foreign"]["Lorem ipsum"][1]]
    assert topical.predict_proba(foreign).max() < 0.35
    assert topical.predict_proba(write(30, 5)[0]).max(axis=1).mean() > 0.9


def test_a_small_section_in_another_language_is_still_learnt(frame):
    texts, y = [*frame["text"], *write(3, 0, [0])[0]], [*frame["label"], *["Latin"] * 3]
    model = tarazu.NewsClassifier().fit(texts, y)
    assert model.predict_proba(texts[-1:]).max() > 0.5


def test_held_out_figures_describe_a_stray_foreign_row_as_the_model_would(frame):
    fit = fitted([*frame["text"][:200], FOREIGN[0]], [*frame["label"][:201]])
    [row] = np.flatnonzero(fit.verdicts.foreign)
    assert max(fit.probabilities[row].max(), fit.predict_proba(np.array([row])).max()) < 0.16
    assert fit.model.track_record.unfamiliar.sum() == fit.verdicts.unfamiliar.sum() > 1


def test_a_verdict_does_not_depend_on_the_batch(persian, frame):
    texts = [*PERSIAN, *FOREIGN[::5], *(text[::-1] for text in frame["title"][:30])]
    assert persian.unfamiliar(texts).tolist() == [persian.unfamiliar([t])[0] for t in texts]
    assert persian.unfamiliar([]).shape == (0,)


def test_accuracy_marks_an_unfamiliar_row_however_sure(topical):
    texts = [*write(50, 1)[0], *write(200, 2, topics=[3])[0]]
    articles = as_articles(texts).append_column("id", [["1"] * len(texts)])
    # A model that is always sure: only the flag can hold a row back.
    record = replace(topical.track_record, top_probabilities=np.zeros(600))
    labeller = labeller_of(replace(topical, track_record=record), accuracy=0.9)
    results = list(labeller.stream([articles], 1))
    assert [r["review"] for r in results] == topical.unfamiliar(texts).tolist()
    assert [r["review"] for r in results] == [r["unfamiliar"] for r in results]


def test_a_stream_gets_one_notice_with_the_count_of_all_its_batches(topical):
    def told(*batches):
        tables = [as_articles(b).append_column("id", [["1"] * len(b)]) for b in batches]
        list(labeller_of(topical).stream(tables, 2, (notices := []).append))
        return notices

    ordinary, odd = write(100, 1)[0], write(100, 2, topics=[3])[0]
    assert not told(ordinary, [""] * 100, ordinary)
    [notice] = told(ordinary, odd, odd, ordinary, odd)
    assert f"{topical.unfamiliar(ordinary * 2 + odd * 3).sum()} of 500" in notice


def test_another_agencys_feed_gets_a_notice_though_few_rows_are_flagged(topical):
    def told(texts):
        labeller, notices = labeller_of(topical), []
        list(labeller.stream(labeller.read(texts, print), 1, notices.append))
        return notices

    [notice] = told([f"farsnews {text}" for text in write(700, 1)[0]])
    assert '100% have the word "farsnews", against at most 0%' in notice
    assert "are unfamiliar" not in notice
    # One desk's articles share their topic's words, and a new year is in every dateline.
    assert not told([f"1404 {text}" for text in write(100, 1, topics=[1])[0]])


@pytest.mark.parametrize("rows", [1, 2, 5, 20, 100, 10_000, 1_000_000])
def test_an_ordinary_batch_of_any_size_seldom_gets_a_notice(rows):
    counts = np.random.default_rng(0).binomial(rows, 0.05, 2000)
    assert np.mean([batch_notice(count, rows) is not None for count in counts]) <= 0.001
    assert (batch_notice(round(rows * 0.4), rows) is not None) == (rows >= 20)


def test_the_command_says_what_python_does(persian, frame, tmp_path):
    persian.save(tmp_path / "model")
    texts = [*frame["text"][:20], *FOREIGN]
    done = run(tmp_path / "model", texts)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [r["unfamiliar"] for r in results] == persian.unfamiliar(texts).tolist()
    tops = persian.predict_proba(texts).max(axis=1)
    expected = [None if text == "⚽🏆🎉" else top for text, top in zip(texts, tops, strict=True)]
    assert [r["probability"] for r in results] == pytest.approx(expected, abs=1e-6)
    assert [r.get("warning") for r in results[19:21]] == [None, "another language"]
    assert done.stderr.count("unlike the model's held-out rows") == 1

    done = run(tmp_path / "model", texts[:21], "--csv")
    cells = [row["unfamiliar"].lower() for row in csv.DictReader(io.StringIO(done.stdout))]
    assert cells == ["false"] * 20 + ["true"]
    assert "unlike" not in done.stderr


@pytest.mark.parametrize("name", ["format1-stack.tarazu", "format2-stack.tarazu"])
def test_an_earlier_model_says_that_it_cannot_tell(name):
    done = run(RELEASED / name, FOREIGN[:9])
    assert {json.loads(line)["unfamiliar"] for line in done.stdout.splitlines()} == {None}
    assert done.stderr.count(CANNOT_TELL) == 1
    with pytest.raises(tarazu.InputError, match="cannot tell"):
        tarazu.load(RELEASED / name).unfamiliar(FOREIGN)
