"""One way to make a model, and one article whichever way it arrives."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.naive_bayes import MultinomialNB

import tarazu
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.split import split_as_given, split_by_time, split_rows, with_train_share
from tarazu.evaluation.held_out import held_out_predictions
from tarazu.evaluation.metrics import accuracy, log_loss
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import HeldOut, Recipe, fit_model, reusable_rows
from tarazu.model.forward import try_forward
from tarazu.model.labelling import labeller_of
from tarazu.stack.classifier import Stack
from tarazu.text.cleaning import Cleaning, OwnStep, Replace
from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import default_tokenizer

PROSE = ["title", "rutitr", "subtitle", "body"]
RECIPES = [Recipe("stack", Stack()), Recipe("bayes", MultinomialNB(alpha=0.1))]


@pytest.fixture(scope="module")
def model(frame):
    return tarazu.NewsClassifier().fit(frame, frame["label"])


def prepared(frame, recipe, cleaning=None):
    """The labels in the pipeline's order, and the features that `recipe` reads."""
    articles = as_articles(frame)
    order, labels = identify_articles(articles, frame["label"].to_numpy(object))
    featurizer = Featurizer(default_tokenizer(), cleaning=cleaning or Cleaning(joined=True))
    tokens = featurizer.features(articles.take(order))
    if recipe.name == "stack":
        return labels, lambda _: tokens
    return labels, lambda rows: tokens.extracted(fit_ngrams(tokens.rows[rows], (1, 1), 1, 1, {})[0])


def predictions(recipe, featurize, split):
    member = fit_model(recipe, featurize, split, split.training, split.rotations)
    return held_out_predictions(
        split, member.probabilities, member.predict_proba(split.rows("test"))
    )


def test_every_route_gives_an_article_the_same_probabilities(model, frame, sample, tmp_path):
    # Words that would be joined, and markup that would close, across two fields.
    awkward = [{"title": "دانش", "body": "آموزان تیم"}, {"title": "<!-- بانک", "body": "--> تیم"}]
    rows = sample[:40] + awkward
    texts = [*frame["text"][:40], *("\n".join(row.values()) for row in awkward)]
    expected = model.predict_proba(texts)
    model.save(tmp_path / "model")
    for articles in (rows, pd.DataFrame(rows), pd.DataFrame({"text": texts})):
        np.testing.assert_array_equal(
            tarazu.load(tmp_path / "model").predict_proba(articles), expected
        )
    np.testing.assert_array_equal(model.predict_proba(frame[:40]), expected[:40])

    command = sys.executable, "-m", "tarazu", "predict", "--model", tmp_path / "model"
    lines = subprocess.check_output(command, input="\n".join(map(json.dumps, rows)), text=True)
    printed = [json.loads(line)["probability"] for line in lines.splitlines()]
    np.testing.assert_allclose(printed, expected.max(axis=1), atol=1e-6)


def test_neither_the_rows_order_nor_their_form_changes_the_model(model, frame):
    shuffled = frame.sample(frac=1, random_state=0)
    other = tarazu.NewsClassifier().fit(iter(shuffled["text"]), shuffled["label"])
    np.testing.assert_array_equal(other.predict_proba(frame), model.predict_proba(frame))
    held_out = model.held_out_probabilities_[shuffled.index]
    np.testing.assert_array_equal(other.held_out_probabilities_, held_out)


def test_a_loaded_model_scores_as_the_estimator_does(model, frame, tmp_path):
    model.save(tmp_path / "model")
    loaded, titles = tarazu.load(str(tmp_path / "model")), frame["title"].str[:12]
    assert 0.3 < loaded.score(titles, frame["label"]) == model.score(titles, frame["label"]) < 1
    with pytest.raises(tarazu.InputError, match="one for each"):
        loaded.score(titles, ["one"])


def test_tags_are_read_only_when_named_and_never_give_the_label_away(model, frame):
    tagged = frame[PROSE].assign(tags=frame["label"])
    np.testing.assert_array_equal(model.predict_proba(tagged), model.predict_proba(frame[PROSE]))
    with pytest.raises(tarazu.InputError, match='"tags" gives the label away'):
        tarazu.NewsClassifier(text=["body", "tags"]).fit(tagged, frame["label"])


def test_no_accuracy_is_promised_without_a_field_that_it_rests_on(frame):
    tagged = frame[["body"]].assign(tags=frame["label"])
    estimator = tarazu.NewsClassifier(text=["body", "tags"], known_in_advance="tags")
    labeller = labeller_of(estimator.fit(tagged, frame["label"]).model_, accuracy=0.95)
    tagged.loc[:9, "tags"] = ""
    articles = pa.Table.from_pandas(tagged[:20].assign(id="1"))
    labeller.check_promise(articles)
    assert [row["review"] for row in labeller.stream([articles], 1)] == [True] * 10 + [False] * 10
    for untagged in (articles[:10], articles.drop_columns("tags")):
        with pytest.raises(tarazu.InputError, match="have no tags"):
            labeller.check_promise(untagged)


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_shuffled_labels_score_at_chance(frame, recipe):
    shuffled = frame.assign(label=np.random.default_rng(0).permutation(frame["label"]))
    labels, featurize = prepared(shuffled, recipe)
    split = split_rows(labels, 0, 0.2, 0.2, "auto")
    fitted = fit_model(recipe, featurize, split, split.training, split.rotations)
    y, chance = split.y[fitted.rows], np.bincount(split.y).max() / len(split.y)
    assert len(y) > 310
    assert accuracy(y, fitted.probabilities) < chance + 0.05
    assert log_loss(y, fitted.probabilities) > np.log(7) - 0.05


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_test_labels_reach_nothing(frame, recipe):
    labels, featurize = prepared(frame, recipe)
    split = split_rows(labels, 0, 0.2, 0.2, "auto")
    test = split.rows("test")
    altered = replace(split, y=np.where(split.learns, split.y, 0))
    one, other = (
        fit_model(recipe, featurize, s, s.training, s.rotations) for s in (split, altered)
    )
    np.testing.assert_array_equal(one.probabilities, other.probabilities)
    np.testing.assert_array_equal(one.predict_proba(test), other.predict_proba(test))


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
@pytest.mark.parametrize("drifts", [False, True])
def test_later_articles_show_a_drift_that_a_random_split_hides(frame, recipe, drifts):
    labels, featurize = prepared(frame, recipe)
    dates = np.random.default_rng(0).permutation(len(labels.y))
    if drifts:  # one section opens late, and another closes early
        dates += 1000 * (labels.y == 0) - 1000 * (labels.y == 1)
    split = split_rows(replace(labels, dates=dates), 0, 0.2, 0.2, "auto")
    member = predictions(recipe, featurize, split)
    forward = try_forward(partial(fit_model, recipe, featurize, split), split, member)
    assert forward.facts["worse_than"] == ["validation", "test"] * drifts
    assert list(forward.facts["new_classes"]) == [labels.classes[0]] * drifts
    assert list(forward.facts["vanished_classes"]) == [labels.classes[1]] * drifts
    assert log_loss(forward.run.y, forward.run.probabilities) < 12
    assert try_forward(partial(fit_model, recipe, featurize, labels), labels, member) is None


def test_a_model_file_holds_a_pattern_and_asks_for_a_function(frame, tmp_path):
    def no_football(text):
        return text.replace("فوتبال", "")

    steps = Replace("تیم", "بانک"), OwnStep("mine.no_football", "", no_football)
    labels, featurize = prepared(frame[:100], RECIPES[0], Cleaning(steps=steps, joined=True))
    fit_model(RECIPES[0], featurize, labels, np.arange(100)).model.save(tmp_path / "model")
    with pytest.raises(tarazu.InputError, match=r"mine\.no_football"):
        tarazu.load(tmp_path / "model").predict(["تیم"])
    model = tarazu.load(tmp_path / "model", cleaning=[no_football])
    np.testing.assert_array_equal(*model.predict_proba(["تیم فوتبال", "بانک"]))


def test_a_split_by_time_sees_a_drift_in_its_own_test_rows(frame):
    labels, featurize = prepared(frame, RECIPES[1])
    drifted = np.concatenate([labels.y[:320], np.roll(labels.y[320:], 1)])
    split = split_by_time(replace(labels, y=drifted, dates=np.arange(400)), 0.2, 0.2)
    fit = partial(fit_model, RECIPES[1], featurize, split)
    forward = try_forward(fit, split, predictions(RECIPES[1], featurize, split))
    assert "validation" in forward.facts["worse_than"]


def test_a_class_of_one_row_beside_one_other_class_is_cross_validated(frame):
    names = frame["label"].unique()
    rows = pd.concat([frame[frame["label"] == names[0]], frame[frame["label"] == names[1]][:1]])
    labels, featurize = prepared(rows, RECIPES[1])
    fitted = fit_model(RECIPES[1], featurize, labels, np.arange(len(rows)))
    assert accuracy(labels.y, fitted.probabilities) == pytest.approx(1 - 1 / len(rows))


def test_numbers_are_scored_against_classes_that_a_file_spelt_as_text(frame):
    numbers = (frame["label"] == "ورزشی").astype(int)
    model = tarazu.NewsClassifier().fit(frame, numbers.astype(str)).model_
    assert model.score(frame, numbers) > 0.95
    with pytest.raises(tarazu.InputError, match="No label is one of"):
        model.score(frame, frame["label"])


@pytest.mark.parametrize("given", [lambda frame: frame, lambda frame: frame["text"]])
def test_columns_named_to_read_corpus_are_read_by_its_model(sample, tmp_path, given):
    rows = [
        {"title": row["title"], "yarn": row["body"], "tags": row["tags"], "label": row["newsPath"]}
        for row in sample[:90]
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    frame = tarazu.read_corpus(tmp_path / "rows.jsonl", text=["title", "yarn", "tags"])
    model = tarazu.NewsClassifier().fit(given(frame), frame["label"])
    for articles in (rows, frame):
        np.testing.assert_array_equal(*map(model.predict_proba, (articles, [*frame["text"]])))


class Counting(MultinomialNB):
    """Notes how many rows each fit learns from."""

    sizes: ClassVar[list[int]] = []

    def fit(self, X, y):
        self.sizes.append(len(y))
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("folds", "share", "fits"), [("auto", 1, 1), (1, 1, 3), ("auto", 0.3, 4)], ids=str
)
def test_the_final_fit_scores_only_the_rows_that_no_large_fit_has(frame, folds, share, fits):
    labels, featurize = prepared(frame, RECIPES[1])
    split = with_train_share(split_rows(labels, 0, 0.2, 0.2, folds), share, 0)
    rows, everything = reusable_rows(split), np.arange(len(labels.y))
    known = HeldOut(rows, np.random.default_rng(0).normal(size=(len(rows), 7)))
    Counting.sizes.clear()
    final = fit_model(Recipe("counting", Counting()), featurize, split, everything, known=known)
    assert len(Counting.sizes) == fits
    assert min(Counting.sizes) >= 0.6 * len(everything)
    np.testing.assert_array_equal(final.rows, everything)
    np.testing.assert_array_equal(final.scores[rows], known.scores)


def test_a_score_is_not_reused_where_a_given_split_parted_its_duplicates(frame):
    labels, featurize = prepared(frame, RECIPES[1])
    given, groups = np.repeat([0, 1, 2], [280, 40, 80]), np.arange(400)
    groups[399] = 0
    split = split_as_given(replace(labels, given=given, groups=groups), 0, 0.2)
    assert reusable_rows(split).tolist() == list(range(280, 399))

    learnt = []
    known = HeldOut(np.arange(300), np.zeros((300, 7)))
    fit_model(
        RECIPES[1], lambda r: learnt.append(r) or featurize(r), split, np.arange(400), (), known
    )
    assert learnt[1].tolist() == list(range(1, 300))
