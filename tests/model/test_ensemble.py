"""An ensemble is a model like any other, made of its members' predictions."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pytest
from sklearn.naive_bayes import ComplementNB, MultinomialNB

import tarazu
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.in_memory import as_articles
from tarazu.corpus.split import split_rows
from tarazu.evaluation.metrics import log_loss
from tarazu.model.ensemble import Ensemble, fit_ensemble, weights_of
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.model.labelling import labeller_of
from tarazu.text.cleaning import Cleaning, OwnStep
from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import default_tokenizer

RECIPE = Recipe("ensemble", Ensemble())


def no_football(text):
    return text.replace("فوتبال", "")


@dataclass
class Sweep:
    articles: pa.Table
    split: object
    members: list

    def pooled(self, members=None, split=None):
        return fit_ensemble(
            RECIPE, members or self.members, split or self.split, self.split.training
        )


@pytest.fixture(scope="module")
def sweep(repository):
    """Two members: one reads the titles alone, and the other the fields joined."""
    frame = tarazu.read_corpus(repository / "data/raw/sample.jsonl")
    articles = as_articles(frame[["title"]].assign(body=frame["body"].str[:60]))
    order, labels = identify_articles(articles, frame["label"].to_numpy(object))
    articles, split = articles.take(order), split_rows(labels, 0, 0.2, 0.2, "auto")

    def member(recipe, joined, weights):
        cleaning = Cleaning(steps=(OwnStep("mine.no_football", "", no_football),), joined=joined)
        tokens = Featurizer(default_tokenizer(), cleaning=cleaning).features(articles)

        def featurize(rows):
            return tokens.extracted(fit_ngrams(tokens.rows[rows], (1, 1), 1, 1, weights)[0])

        return fit_model(recipe, featurize, split, split.training, split.rotations)

    members = [
        member(Recipe("titles", MultinomialNB(alpha=0.1)), False, {"title": 1, "body": 0}),
        member(Recipe("whole", ComplementNB()), True, {}),
    ]
    return Sweep(articles, split, members)


@pytest.fixture(scope="module")
def both(sweep):
    """An ensemble that needs both members, since each is blind on every other row."""
    rows = np.arange(len(sweep.members[0].rows))[:, None]
    blinded = [
        replace(member, probabilities=np.where(rows % 2 == turn, member.probabilities, 1 / 7))
        for turn, member in enumerate(sweep.members)
    ]
    ensemble = sweep.pooled(blinded)
    assert list(weights_of(ensemble.model)) == ["titles", "whole"]
    return ensemble


def noisy(member, seed, groups=None):
    """`member` with held-out predictions of pure noise, the same for rows of one of `groups`."""
    drawn = np.random.default_rng(seed).dirichlet(np.ones(7), len(member.rows))
    model = replace(member.model, name=f"noise{seed}")
    return replace(member, model=model, probabilities=drawn if groups is None else drawn[groups])


def test_its_file_predicts_the_pool_of_its_members_own_predictions(sweep, both, tmp_path):
    both.model.save(tmp_path / "model")
    frame, pool = sweep.articles.to_pandas(), both.model.head
    with pytest.raises(tarazu.InputError, match=r"mine\.no_football"):
        tarazu.load(tmp_path / "model").predict(frame)
    model = tarazu.load(tmp_path / "model", cleaning=[no_football])

    shares = np.exp(pool.log_shares)
    expected = np.tile(shares, (len(frame), 1))
    for member, weight in zip(sweep.members, pool.weights, strict=True):
        expected *= (member.model.predict_proba(frame) / shares) ** weight
    found = model.predict_proba(frame)
    np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=1e-12)
    np.testing.assert_array_equal(found, both.predict_proba(np.arange(len(frame))))
    np.testing.assert_array_equal(found[7:8], model.predict_proba(frame[7:8]))
    assert model.unfamiliar(["Lorem ipsum dolor sit amet", frame["body"][0]]).tolist() == [1, 0]


def test_an_explanation_takes_each_word_from_every_member(both):
    def log_odds(title):
        probability = both.model.predict_proba([{"title": title, "body": "گزارش"}]).max()
        return np.log(probability / (1 - probability))

    articles = pa.table({"id": ["1"], "title": ["مربی تیم والیبال"], "body": ["گزارش"]})
    (result,) = labeller_of(both.model, explain=True).stream([articles], 1)
    found = {entry["word"]: entry["weight"] for entry in result["words"]}
    drop = log_odds("مربی تیم والیبال") - log_odds("مربی والیبال")
    assert found["تیم"] == pytest.approx(drop, rel=0.01)


def test_a_member_that_adds_nothing_is_not_in_its_file(sweep, tmp_path):
    whole = sweep.members[1]
    ensemble = sweep.pooled([noisy(sweep.members[0], 0), whole, whole])
    assert list(weights_of(ensemble.model)) == ["whole"]
    assert len(ensemble.model.featurizer.branches) == 1
    for name, member in ("ensemble", ensemble), ("whole", whole):
        member.model.save(tmp_path / name)
    assert (tmp_path / "ensemble").stat().st_size < (tmp_path / "whole").stat().st_size + 2000


def test_members_of_pure_noise_validate_at_chance_even_among_duplicates(sweep):
    rows = sweep.members[0].rows
    groups = np.arange(len(rows)) // 8  # 40 stories, each with eight copies
    y, stories = sweep.split.y.copy(), sweep.split.groups + len(rows)
    y[rows], stories[rows] = groups % 7, groups
    members = [noisy(sweep.members[0], seed, groups) for seed in range(12)]
    honest = sweep.pooled(members, replace(sweep.split, y=y, groups=stories))
    leaky = sweep.pooled(members, replace(sweep.split, y=y))
    assert log_loss(y[rows], honest.probabilities) > np.log(7)
    assert log_loss(y[rows], leaky.probabilities) < np.log(7) - 0.03


def test_test_labels_reach_nothing(sweep):
    ensemble, test = sweep.pooled(), sweep.split.rows("test")
    altered = sweep.pooled(
        split=replace(sweep.split, y=np.where(sweep.split.learns, sweep.split.y, 0))
    )
    np.testing.assert_array_equal(altered.probabilities, ensemble.probabilities)
    np.testing.assert_array_equal(altered.predict_proba(test), ensemble.predict_proba(test))
